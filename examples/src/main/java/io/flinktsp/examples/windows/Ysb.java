package io.flinktsp.examples.windows;

import io.flinktsp.window.Windowed;
import java.util.stream.LongStream;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The Yahoo Streaming Benchmark: how often the ads of each campaign were viewed in each window. */
public final class Ysb {
  public static final int VIEW = 0;

  private static final int EVENT_TYPES = 3;
  private static final int AD_TYPES = 5;
  private static final int CAMPAIGNS = 100;
  private static final int ADS = 1_000;

  /** Stands for the benchmark's external table. */
  private static final Long[] CAMPAIGN_OF_AD =
      LongStream.range(0, ADS).map(ad -> ad * 37 % CAMPAIGNS).boxed().toArray(Long[]::new);

  private Ysb() {}

  /** A view of, click on or purchase from an ad. The seventh column is the record's timestamp. */
  public record AdEvent(long user, long page, int ad, int adType, int eventType, int address) {
    /** Makes up the event with the given number. */
    public static AdEvent number(long index) {
      long bits = Pipelines.randomBits(index);
      int low = (int) bits >>> 1;
      int high = (int) (bits >>> 33);
      return new AdEvent(bits, ~bits, low % ADS, high % AD_TYPES, high % EVENT_TYPES, (int) bits);
    }

    public Long campaign() {
      return CAMPAIGN_OF_AD[ad];
    }
  }

  public static DataStream<Windowed<Long, Long>> viewsByCampaign(DataStream<AdEvent> events) {
    return Pipelines.WINDOWS
        .byKey(events.filter(event -> event.eventType() == VIEW), AdEvent::campaign)
        .sum("views", event -> 1)
        .results();
  }
}
