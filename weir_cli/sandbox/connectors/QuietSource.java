package dev.weir.sandbox;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/** A source that writes nothing and, like many real ones, may start fewer tasks than it is allowed. */
public class QuietSource extends SourceConnector {
    static final String TABLES = "tables";
    static final ConfigDef CONFIG = new ConfigDef().define(
        TABLES, ConfigDef.Type.INT, 1, ConfigDef.Importance.MEDIUM, "It starts at most one task for each.");

    private Map<String, String> settings;

    @Override public String version() { return "1"; }
    @Override public ConfigDef config() { return CONFIG; }
    @Override public Class<? extends Task> taskClass() { return QuietTask.class; }
    @Override public void start(Map<String, String> settings) { this.settings = settings; }
    @Override public void stop() {}

    @Override
    public List<Map<String, String>> taskConfigs(int allowed) {
        return Collections.nCopies(Math.min(allowed, (Integer) CONFIG.parse(settings).get(TABLES)), settings);
    }

    public static class QuietTask extends SourceTask {
        @Override public String version() { return "1"; }
        @Override public void start(Map<String, String> settings) {}
        @Override public void stop() {}

        @Override
        public List<SourceRecord> poll() throws InterruptedException {
            Thread.sleep(200);
            return null;
        }
    }
}
