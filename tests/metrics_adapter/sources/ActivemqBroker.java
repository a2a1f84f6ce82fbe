import jakarta.jms.Session;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.activemq.broker.BrokerService;

/** A broker with no port of its own. A consumer holds 2 of the 5 messages in the queue "held". */
public class ActivemqBroker {
    public static void main(String[] arguments) throws Exception {
        var broker = new BrokerService();
        broker.setBrokerName("main");
        broker.setPersistent(false);
        broker.getManagementContext().setCreateConnector(false);
        broker.start();

        var connection = new ActiveMQConnectionFactory("vm://main?jms.prefetchPolicy.all=0").createConnection();
        connection.start();
        var session = connection.createSession(false, Session.CLIENT_ACKNOWLEDGE);
        var queue = session.createQueue("held");
        var producer = session.createProducer(queue);
        for (int i = 0; i < 5; i++) producer.send(session.createTextMessage("work"));
        var consumer = session.createConsumer(queue);
        consumer.receive();
        consumer.receive();
        System.out.println("The broker is ready");
        broker.waitUntilStopped();
    }
}
