import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;

/** Takes the brokers, a group, a topic and a folder. It reads the topic through a repartition topic. */
public class StreamsApp {
    public static void main(String[] arguments) {
        Properties settings = new Properties();
        settings.putAll(Map.of(
            "bootstrap.servers", arguments[0], "application.id", arguments[1], "state.dir", arguments[3],
            "group.protocol", "streams", "application.server", "127.0.0.1:1", "commit.interval.ms", "200",
            "default.key.serde", Serdes.ByteArraySerde.class, "default.value.serde", Serdes.ByteArraySerde.class));
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(arguments[2]).selectKey((key, value) -> value).repartition().foreach((key, value) -> {});
        new KafkaStreams(builder.build(), settings).start();
    }
}
