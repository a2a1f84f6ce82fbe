import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.server.log.remote.storage.*;
import org.apache.kafka.server.log.remote.storage.RemoteLogSegmentMetadata.CustomMetadata;

/** The remote store of Kafka's own tests, which is a local folder, with the delay of an object store. */
public class DistantStorage implements RemoteStorageManager {
    private final LocalTieredStorage local = new LocalTieredStorage();

    public InputStream fetchLogSegment(RemoteLogSegmentMetadata segment, int start) throws RemoteStorageException {
        LockSupport.parkNanos(200_000_000);
        return local.fetchLogSegment(segment, start);
    }

    public InputStream fetchLogSegment(RemoteLogSegmentMetadata segment, int start, int end) throws RemoteStorageException {
        return fetchLogSegment(segment, start);
    }

    public InputStream fetchIndex(RemoteLogSegmentMetadata segment, IndexType type) throws RemoteStorageException {
        return local.fetchIndex(segment, type);
    }

    public Optional<CustomMetadata> copyLogSegmentData(RemoteLogSegmentMetadata segment, LogSegmentData data)
            throws RemoteStorageException {
        return local.copyLogSegmentData(segment, data);
    }

    public void deleteLogSegmentData(RemoteLogSegmentMetadata segment) throws RemoteStorageException {
        local.deleteLogSegmentData(segment);
    }

    public void configure(Map<String, ?> settings) { local.configure(settings); }
    public void close() throws IOException { local.close(); }
}
