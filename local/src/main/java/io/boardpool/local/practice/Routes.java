package io.boardpool.local.practice;

/** Finds what a request asks for, among the routes that the generation has. */
final class Routes {
    private final Reads reads;
    private final Writes writes;
    private final JsonRpc rpc;

    Routes(Forum forum) {
        MailStore mailroom = new MailStore();
        this.reads = new Reads(forum, mailroom);
        this.writes = new Writes(forum, mailroom);
        this.rpc = new JsonRpc(forum, writes);
    }

    RoutedRequest resolve(Arrival arrival, Rules rules, String address) {
        try {
            Target target = Target.parse(arrival.target());
            boolean readable = Reads.serves(target.route(), rules);
            boolean writable = Writes.serves(target.route(), rules) || JsonRpc.serves(target.route());
            if (readable && arrival.meteredAs().equals("GET")) {
                return reads.prepare(arrival, target, rules, address);
            }
            if (writable && arrival.method().equals("POST")) {
                return JsonRpc.serves(target.route())
                        ? new RoutedRequest(address, () -> rpc.answer(arrival, target.route(), rules))
                        : writes.prepare(arrival, target, BodyFields.of(arrival), rules);
            }
            throw readable || writable
                    ? new ClientErrorException(405, "Method Not Allowed")
                    : new ClientErrorException(404, "Not Found");
        } catch (ClientErrorException refusal) {
            return RoutedRequest.free(refusal::answer);
        }
    }
}
