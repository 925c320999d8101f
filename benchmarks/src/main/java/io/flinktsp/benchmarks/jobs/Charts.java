package io.flinktsp.benchmarks.jobs;

import io.flinktsp.benchmarks.trial.Case;
import io.flinktsp.benchmarks.trial.Contender;
import io.flinktsp.benchmarks.trial.Latencies;
import java.awt.Color;
import java.awt.Font;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.HdrHistogram.Histogram;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.BitmapEncoder.BitmapFormat;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.CategorySeries.CategorySeriesRenderStyle;
import org.knowm.xchart.style.AxesChartStyler;
import org.knowm.xchart.style.Styler.LegendPosition;
import org.knowm.xchart.style.markers.SeriesMarkers;

/** Draws the charts of the docs, as PNG files named after the benchmark and the case. */
final class Charts {
  private static final int WIDTH = 1_500;
  private static final int HEIGHT = 480;
  private static final Color LIBRARY = new Color(0x0072b2);
  private static final Color SAFE = new Color(0xe69f00);
  private static final Color UNSAFE = new Color(0xbbbbbb);

  private static final List<String> PERCENTILES =
      List.of("50", "75", "90", "95", "99", "99.5", "99.9", "99.95", "99.99");

  private Charts() {}

  static void drawThroughput(List<Series> all, Path folder) throws IOException {
    for (var entry : byCase(all).entrySet()) {
      List<Series> ranked = new ArrayList<>(entry.getValue());
      ranked.sort(Comparator.comparingDouble(Series::eventsPerSecond).reversed());
      CategoryChart chart = new CategoryChart(WIDTH, HEIGHT);
      chart.setTitle("Streaming Ledger, " + entry.getKey() + " (higher is better)");
      chart.setYAxisTitle("thousand events a second");
      style(chart.getStyler());
      chart.getStyler().setOverlapped(true).setAvailableSpaceFill(0.7);
      chart
          .getStyler()
          .setPlotGridVerticalLinesVisible(false)
          .setYAxisMin(0.0)
          .setYAxisDecimalPattern("#,##0");
      // The rate goes under each bar, since the slowest are too low to hold a label.
      List<String> names = ranked.stream().map(Charts::label).toList();
      for (Color color : List.of(LIBRARY, SAFE, UNSAFE)) {
        if (ranked.stream().anyMatch(series -> color(series).equals(color))) {
          List<Double> heights =
              ranked.stream()
                  .map(
                      series ->
                          color(series).equals(color)
                              ? series.eventsPerSecond() / 1_000
                              : Double.NaN)
                  .toList();
          chart.addSeries(legend(color), names, heights).setFillColor(color);
        }
      }
      BitmapEncoder.saveBitmap(
          chart, folder.resolve("ledger-" + entry.getKey() + ".png").toString(), BitmapFormat.PNG);
    }
  }

  static void drawLatency(List<Series> all, Path folder) throws IOException {
    for (var entry : byCase(all).entrySet()) {
      drawLatency(
          entry.getValue(),
          "total",
          Latencies::total,
          folder.resolve("latency-" + entry.getKey() + ".png"));
      drawLatency(
          entry.getValue(),
          "beyond the watermark",
          Latencies::beyondWatermark,
          folder.resolve("latency-" + entry.getKey() + "-beyond-watermark.png"));
    }
  }

  private static void drawLatency(
      List<Series> ofCase, String kind, Function<Latencies, Histogram> pick, Path file)
      throws IOException {
    CategoryChart chart = new CategoryChart(WIDTH, HEIGHT);
    chart.setTitle("Latency on " + ofCase.get(0).ledgerCase() + ", " + kind + " (lower is better)");
    chart.setXAxisTitle("percentile");
    chart.setYAxisTitle("milliseconds");
    style(chart.getStyler());
    chart.getStyler().setLegendPosition(LegendPosition.InsideNW);
    chart.getStyler().setDefaultSeriesRenderStyle(CategorySeriesRenderStyle.Line).setYAxisMin(0.0);
    chart.getStyler().setOverlapped(true);
    for (Series series : ofCase) {
      Histogram nanos = pick.apply(series.latencies());
      List<Double> millis =
          PERCENTILES.stream()
              .map(at -> nanos.getValueAtPercentile(Double.parseDouble(at)) / 1e6)
              .toList();
      String name =
          String.format(
              Locale.ROOT, "%s at %,.0f events/s", series.system(), series.eventsPerSecond());
      chart
          .addSeries(name, PERCENTILES, millis)
          .setMarker(SeriesMarkers.NONE)
          .setLineColor(lineColor(series.system()));
    }
    BitmapEncoder.saveBitmap(chart, file.toString(), BitmapFormat.PNG);
  }

  private static void style(AxesChartStyler styler) {
    styler.setChartBackgroundColor(Color.WHITE).setLegendPosition(LegendPosition.InsideNE);
    styler.setPlotBorderVisible(false).setLegendBorderColor(Color.WHITE);
    styler.setPlotGridLinesColor(new Color(0xe4e4e4)).setLocale(Locale.ROOT);
    styler.setAxisTickLabelsFont(new Font(Font.SANS_SERIF, Font.PLAIN, 12));
  }

  private static String label(Series series) {
    return String.format(
        Locale.ROOT, "%s: %,.0f", series.system(), series.eventsPerSecond() / 1_000);
  }

  private static Color color(Series series) {
    return switch (series.system()) {
      case TSP, TSP_2_SHARDS, TSP_1_WORKER, TSP_DECLARED, TSP_SQL -> LIBRARY;
      case HAND_WRITTEN, HAND_BATCHED -> SAFE;
      default -> UNSAFE;
    };
  }

  private static Color lineColor(Contender system) {
    return switch (system) {
      case TSP -> LIBRARY;
      case TSP_2_SHARDS, TSP_1_WORKER, TSP_DECLARED, TSP_SQL -> new Color(0x56b4e9);
      case NOOP, LOOP -> Color.BLACK;
      case UNSAFE_MAP -> new Color(0x888888);
      case HAND_WRITTEN -> SAFE;
      case HAND_BATCHED -> new Color(0xd55e00);
      case REDIS_LOCKS -> new Color(0xcc79a7);
      case REDIS_NO_LOCKS -> new Color(0x882255);
      case REDIS_LUA -> new Color(0x009e73);
      case POSTGRES, SQLITE -> new Color(0x332288);
    };
  }

  private static String legend(Color color) {
    return color.equals(LIBRARY)
        ? "flink-tsp"
        : color.equals(SAFE) ? "plain Flink, same result" : "no order or no recovery";
  }

  private static Map<Case, List<Series>> byCase(List<Series> all) {
    Map<Case, List<Series>> byCase = new EnumMap<>(Case.class);
    all.forEach(
        series ->
            byCase.computeIfAbsent(series.ledgerCase(), key -> new ArrayList<>()).add(series));
    return byCase;
  }
}
