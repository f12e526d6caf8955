package io.boardpool.worker.poll;

/** Short fingerprints by which an item is still recognised when it has lost some of its fields. A missing one is 0. */
public record IdentityHashes(int createdAt, int author, int replyId, int text) {

    public static int of(String value) {
        return value.isEmpty() ? 0 : (int) Fingerprint.text(0, value) | 1;
    }

    public boolean hasTimeAndAuthor() {
        return createdAt != 0 && author != 0;
    }

    /** Whether both could be the same item: their time, author and id are equal wherever both have one. */
    public boolean fits(IdentityHashes other) {
        return agree(createdAt, other.createdAt) && agree(author, other.author) && agree(replyId, other.replyId);
    }

    public boolean sharesIdOrText(IdentityHashes other) {
        return (replyId != 0 && replyId == other.replyId) || (text != 0 && text == other.text);
    }

    private static boolean agree(int one, int other) {
        return one == 0 || other == 0 || one == other;
    }
}
