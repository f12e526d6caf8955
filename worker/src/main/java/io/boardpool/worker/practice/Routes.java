package io.boardpool.worker.practice;

/** Finds what a request asks for, among the routes that the generation has. */
final class Routes {
    private final Reads reads;
    private final Writes writes;

    Routes(Forum forum) {
        Mailroom mailroom = new Mailroom();
        this.reads = new Reads(forum, mailroom);
        this.writes = new Writes(forum, mailroom);
    }

    Call resolve(Arrival arrival, Rules rules, String address) {
        try {
            Target target = Target.parse(arrival.target());
            boolean readable = Reads.serves(target.route(), rules);
            boolean writable = Writes.serves(target.route(), rules);
            if (readable && arrival.method().equals("GET")) {
                return reads.prepare(arrival, target, rules, address);
            }
            if (writable && arrival.method().equals("POST")) {
                return writes.prepare(arrival, target, rules);
            }
            throw readable || writable ? new Refusal(405, "Method Not Allowed") : new Refusal(404, "Not Found");
        } catch (Refusal refusal) {
            return Call.free(refusal::answer);
        }
    }
}
