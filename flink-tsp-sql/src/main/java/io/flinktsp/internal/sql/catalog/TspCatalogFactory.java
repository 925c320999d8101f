package io.flinktsp.internal.sql.catalog;

import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;

/** Makes the catalogs of the type {@code tsp}. */
public final class TspCatalogFactory implements CatalogFactory {
  @Override
  public String factoryIdentifier() {
    return TspCatalog.TYPE;
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.copyOf(OperatorOptions.ALL.values());
  }

  @Override
  public Catalog createCatalog(Context context) {
    return new TspCatalog(
        context.getName(),
        new OperatorOptions(context.getName(), context.getOptions()),
        new Session(context.getConfiguration(), context.getClassLoader()));
  }
}
