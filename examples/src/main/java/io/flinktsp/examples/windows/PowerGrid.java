package io.flinktsp.examples.windows;

import static io.flinktsp.examples.windows.Pipelines.WINDOWS;

import io.flinktsp.window.Windowed;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;

/** Finds, for each window, the houses with the most plugs that draw more than the average plug. */
public final class PowerGrid {
  private static final int HOUSES = 40;
  private static final int PLUGS_PER_HOUSE = 53;

  private PowerGrid() {}

  /** One reading of a smart plug. */
  public record Sample(int house, int plug, long milliwatts) {
    /** Makes up the sample with the given number. Each plug has its own usual load. */
    public static Sample number(long index) {
      long bits = Pipelines.randomBits(index);
      int plug = ((int) bits >>> 1) % (HOUSES * PLUGS_PER_HOUSE);
      long usual = Pipelines.randomBits(plug) >>> 47;
      return new Sample(plug / PLUGS_PER_HOUSE, plug % PLUGS_PER_HOUSE, usual + (bits >>> 46));
    }

    /** Returns a number for the plug that is unique among all houses. */
    public long plugId() {
      return (long) house << Integer.SIZE | plug;
    }

    public static long houseOf(long plugId) {
      return plugId >> Integer.SIZE;
    }
  }

  /** Gives each such house with its number of such plugs. Several houses can tie. */
  public static DataStream<Windowed<Long, Long>> busiestHouses(DataStream<Sample> samples) {
    // A result has the last timestamp of its window, so the next step puts it in the same one.
    var plugs =
        WINDOWS.byKey(samples, Sample::plugId).average("plugs", Sample::milliwatts).results();
    var highPlugs =
        WINDOWS
            .filter(
                "high plugs", plugs, samples, Sample::milliwatts, (plug, all) -> plug.value() > all)
            .results();
    var houses =
        WINDOWS
            .byKey(highPlugs, plug -> Sample.houseOf(plug.key()))
            .sum("houses", plug -> 1)
            .results();
    var most = WINDOWS.byKey(houses, house -> 0).topK("most", 1, Windowed::value).results();
    return WINDOWS
        .byKey(houses, Windowed::value, Types.LONG)
        .join("busiest", most, top -> top.value().get(0), (house, top) -> house, houses.getType())
        .results();
  }
}
