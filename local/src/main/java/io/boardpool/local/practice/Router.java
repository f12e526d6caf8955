package io.boardpool.local.practice;

/** Finds what a request asks for, among the routes that the generation has. */
final class Router {
    private final Reads reads;
    private final Writes writes;
    private final JsonRpc rpc;

    Router(Forum forum) {
        MailStore mail = new MailStore();
        this.reads = new Reads(forum, mail);
        this.writes = new Writes(forum, mail);
        this.rpc = new JsonRpc(forum, writes);
    }

    RoutedRequest resolve(Arrival arrival, Rules rules, String address) {
        try {
            Target target = Target.parse(arrival.target(), rules);
            Route route = target.route();
            if (!route.method.equals(arrival.countedMethod())) {
                throw new ClientErrorException(405, "Method Not Allowed");
            }
            if (route == Route.A2A || route == Route.MCP) {
                return new RoutedRequest(address, () -> rpc.answer(arrival, route, rules));
            }
            return route.method.equals("GET")
                    ? reads.prepare(arrival, target, rules, address)
                    : writes.prepare(arrival, target, BodyFields.of(arrival), rules);
        } catch (ClientErrorException refusal) {
            return RoutedRequest.free(refusal::answer);
        }
    }
}
