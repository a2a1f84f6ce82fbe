import com.sun.net.httpserver.HttpServer;
import io.netty.resolver.dns.DnsNameResolverBuilder;
import java.io.File;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.util.Set;
import org.apache.bookkeeper.conf.ServerConfiguration;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.pulsar.broker.PulsarService;
import org.apache.pulsar.broker.ServiceConfiguration;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.common.configuration.PulsarConfigurationLoader;
import org.apache.pulsar.common.policies.data.ClusterData;
import org.apache.pulsar.common.policies.data.TenantInfo;
import org.apache.pulsar.metadata.bookkeeper.BKCluster;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/**
 * ZooKeeper, a bookie, and a broker for each file of settings.
 * A consumer holds 2 of the 5 messages in the topic "held". A request for /TOPIC/COUNT at the port in the property
 * "producer" sends messages, since the brokers' own REST producer hangs on a partition that another broker owns.
 */
public class PulsarCluster {
    public static void main(String[] files) throws Exception {
        Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        var loopback = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        var zookeeper = ServerCnxnFactory.createFactory(loopback, 100);
        zookeeper.startup(new ZooKeeperServer(new File("zookeeper"), new File("zookeeper"), 3000));
        var metadata = "zk:127.0.0.1:" + zookeeper.getLocalPort();

        var bookie = new ServerConfiguration();
        bookie.setListeningInterface(NetworkInterface.getByInetAddress(loopback.getAddress()).getName());
        bookie.setAdvertisedAddress("127.0.0.1").setAllowLoopback(true).setJournalSyncData(false);
        bookie.setDiskUsageThreshold(0.9999f).setDiskUsageWarnThreshold(0.999f);
        BKCluster.builder().baseServerConfiguration(bookie).metadataServiceUri(metadata).dataDir("bookie").build();

        PulsarService broker = null;
        for (var file : files) {
            ServiceConfiguration settings = PulsarConfigurationLoader.create(file, ServiceConfiguration.class);
            settings.setMetadataStoreUrl(metadata);
            broker = new PulsarService(settings);
            bind(broker.getBrokerClientSharedDnsResolverGroup(), loopback);
            broker.start();
        }
        var admin = broker.getAdminClient();
        admin.clusters().createCluster("main", ClusterData.builder().serviceUrl(broker.getWebServiceAddress()).build());
        admin.tenants().createTenant("public", TenantInfo.builder().allowedClusters(Set.of("main")).build());
        admin.namespaces().createNamespace("public/default", 4);

        var client = broker.getClient();
        var consumer = client.newConsumer().topic("held").subscriptionName("workers")
            .subscriptionType(SubscriptionType.Shared).receiverQueueSize(0).subscribe();
        send(client, "held", 5);
        consumer.receive();
        consumer.receive();

        var http = HttpServer.create(new InetSocketAddress(loopback.getAddress(), Integer.getInteger("producer")), 0);
        http.createContext("/", exchange -> {
            var steps = exchange.getRequestURI().getPath().split("/");
            send(client, steps[1], Integer.parseInt(steps[2]));
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        http.start();
        System.out.println("The cluster is ready");
        Thread.currentThread().join();
    }

    /** To each partition in turn. */
    static void send(PulsarClient client, String topic, int count) throws PulsarClientException {
        try (var producer = client.newProducer().topic(topic).enableBatching(false).create()) {
            for (int i = 0; i < count; i++) producer.send(new byte[1]);
        }
    }

    /** Pulsar has no setting for the address of its DNS client's socket. */
    static void bind(Object resolvers, InetSocketAddress address) throws Exception {
        var group = FieldUtils.readField(resolvers, "dnsAddressResolverGroup", true);
        ((DnsNameResolverBuilder) FieldUtils.readField(group, "dnsResolverBuilder", true)).localAddress(address);
    }
}
