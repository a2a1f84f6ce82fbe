package dev.weir.sandbox;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.sink.SinkConnector;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.sink.SinkTask;

/** A sink that discards its records, at a set speed per task. */
public class PacedSink extends SinkConnector {
    static final String RATE = "records.per.second";
    static final String FLUSH = "flush.interval.ms";
    static final String PROGRESS = "progress.file";
    static final ConfigDef CONFIG = new ConfigDef().define(
        RATE, ConfigDef.Type.DOUBLE, -1.0, ConfigDef.Importance.MEDIUM,
        "Records a second for each task. 0 takes none; a negative number sets no limit.").define(
        FLUSH, ConfigDef.Type.LONG, 0L, ConfigDef.Importance.LOW,
        "Hold commits back this long, as a sink does that writes files.").define(
        PROGRESS, ConfigDef.Type.STRING, "", ConfigDef.Importance.LOW,
        "An existing file that gets a line for each record taken: partition, offset and Unix time in milliseconds.");

    private Map<String, String> settings;

    @Override public String version() { return "1"; }
    @Override public ConfigDef config() { return CONFIG; }
    @Override public Class<? extends Task> taskClass() { return PacedTask.class; }
    @Override public void start(Map<String, String> settings) { this.settings = settings; }
    @Override public List<Map<String, String>> taskConfigs(int count) { return Collections.nCopies(count, settings); }
    @Override public void stop() {}

    /** Pauses its partitions and never sleeps, so that even a slow task commits on time and stops at once. */
    public static class PacedTask extends SinkTask {
        private final Deque<SinkRecord> waiting = new ArrayDeque<>();
        private final Map<TopicPartition, OffsetAndMetadata> done = new HashMap<>();
        private String progressFile;
        private double rate;
        private double allowance;
        private long flushNanos;
        private long lastPut = System.nanoTime();
        private long lastFlush = lastPut;

        @Override public String version() { return "1"; }
        @Override public void stop() {}

        @Override
        public void start(Map<String, String> settings) {
            rate = (Double) CONFIG.parse(settings).get(RATE);
            flushNanos = (Long) CONFIG.parse(settings).get(FLUSH) * 1_000_000;
            progressFile = (String) CONFIG.parse(settings).get(PROGRESS);
        }

        @Override
        public void put(Collection<SinkRecord> records) {
            long now = System.nanoTime();
            allowance = Math.min(allowance + rate * (now - lastPut) / 1e9, rate / 2 + 1);
            lastPut = now;
            waiting.addAll(records);
            while (!waiting.isEmpty() && (rate < 0 || allowance >= 1)) {
                SinkRecord record = waiting.remove();
                done.put(partitionOf(record), new OffsetAndMetadata(record.originalKafkaOffset() + 1));
                noteProgress(record);
                allowance--;
            }
            if (rate < 0) {
                return;
            }
            TopicPartition[] assigned = context.assignment().toArray(new TopicPartition[0]);
            if (waiting.isEmpty()) {
                context.resume(assigned);
            } else {
                context.pause(assigned);
                context.timeout(100);
            }
        }

        @Override
        public Map<TopicPartition, OffsetAndMetadata> preCommit(Map<TopicPartition, OffsetAndMetadata> read) {
            if (System.nanoTime() - lastFlush < flushNanos) {
                return Map.of();
            }
            lastFlush = System.nanoTime();
            return new HashMap<>(done);
        }

        @Override
        public void close(Collection<TopicPartition> partitions) {
            waiting.removeIf(record -> partitions.contains(partitionOf(record)));
            done.keySet().removeAll(partitions);
        }

        private void noteProgress(SinkRecord record) {
            if (progressFile.isEmpty()) {
                return;
            }
            String line = record.originalKafkaPartition() + " " + record.originalKafkaOffset() + " "
                + System.currentTimeMillis() + "\n";
            try {
                Files.writeString(Path.of(progressFile), line, StandardOpenOption.APPEND);
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }

        private static TopicPartition partitionOf(SinkRecord record) {
            return new TopicPartition(record.originalTopic(), record.originalKafkaPartition());
        }
    }
}
