// A stand-in for Event Hubs' $cbs and $management nodes, on rhea, the AMQP library under Azure's SDK for JavaScript.
// node event_hubs.js PORT CERT KEY SHARED_KEY. The file hubs/NAME has a list of [first, last] for each event hub.
const crypto = require("crypto");
const fs = require("fs");
const rhea = require("rhea");

const [port, cert, key, sharedKey] = process.argv.slice(2);
const { wrap_array, wrap_int, wrap_long, wrap_timestamp } = rhea.types;
const container = rhea.create_container({ credit_window: 10 });
container.sasl_server_mechanisms.enable_anonymous();

function isValid(token, hub) {
  if (!token.startsWith("SharedAccessSignature ")) {
    return JSON.parse(Buffer.from(token.split(".")[1], "base64url")).aud === "https://eventhubs.azure.net/";
  }
  const { sr, sig, se, skn } = Object.fromEntries(new URLSearchParams(token.split(" ")[1]));
  const expected = crypto.createHmac("sha256", sharedKey).update(`${encodeURIComponent(sr)}\n${se}`).digest("base64");
  return sig === expected && skn === "listen" && se > Date.now() / 1000 && sr.endsWith(`/${hub}`);
}

function answer(connection, node, asked, body) {
  if (node === "$cbs") {
    const isSas = asked.type === "servicebus.windows.net:sastoken";
    connection.trusted = asked.operation === "put-token" && isSas === body.startsWith("Shared");
    connection.trusted &&= isValid(String(body), asked.name.split("/").pop());
    return [connection.trusted ? 202 : 401];
  }
  if (!connection.trusted || asked.operation !== "READ" || !isValid(String(asked.security_token), asked.name)) return [401];
  if (asked.name === "busy") return [503];
  if (!fs.existsSync(`hubs/${asked.name}`)) return [404];
  const partitions = JSON.parse(fs.readFileSync(`hubs/${asked.name}`));
  const common = { name: asked.name, type: String(asked.type) };
  if (common.type === "com.microsoft:eventhub") {
    const ids = wrap_array(partitions.map((_, id) => String(id)), 0xb1);
    return [200, { ...common, created_at: wrap_timestamp(0), partition_count: wrap_int(partitions.length), partition_ids: ids }];
  }
  const [first, last] = partitions[asked.partition];
  return [200, {
    ...common,
    partition: asked.partition,
    // An empty partition has its last event's number as its first, too.
    begin_sequence_number: wrap_long(Math.min(first, last)),
    last_enqueued_sequence_number: wrap_long(last),
    last_enqueued_offset: String(last),
    last_enqueued_time_utc: wrap_timestamp(0),
    is_partition_empty: first > last || last < 0,
  }];
}

for (const event of ["sender_open", "receiver_open"]) {
  container.on(event, ({ sender, receiver }) => {
    const link = sender || receiver;
    link.set_source(link.source);
    link.set_target(link.target);
  });
}
container.on("message", ({ connection, receiver, message }) => {
  const node = receiver.target.address;
  const [status, body] = answer(connection, node, message.application_properties, message.body && String(message.body));
  const sender = connection.find_sender((link) => [link.name, link.target?.address].includes(message.reply_to));
  const application_properties = { "status-code": wrap_int(status), "status-description": sharedKey };
  sender.send({ correlation_id: message.message_id, application_properties, body });
});
for (const event of ["disconnected", "error", "protocol_error"]) container.on(event, () => {});
container.listen({ host: "127.0.0.1", port, transport: "tls", cert: fs.readFileSync(cert), key: fs.readFileSync(key) });
