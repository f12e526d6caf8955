package io.boardpool.worker.doctor;

import static java.util.Objects.requireNonNull;

import io.boardpool.common.internal.Text;
import io.boardpool.worker.board.BoardRequest;
import io.boardpool.worker.board.Outcome;
import io.boardpool.worker.listing.ListingTrial;
import io.boardpool.worker.poll.PollResponse;
import io.boardpool.worker.profile.BoardProfile;
import io.boardpool.worker.profile.Section;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Tries a profile's collections on the board. No finding holds the secret, even if the board repeats it. */
final class ProfileTrial {
    private static final int MOST_SECTIONS = 5;

    private final BoardProfile board;
    private final String secret;
    private final DoctorRequests requests;
    private final Consumer<Finding> report;
    private DoctorRequests.@Nullable HeldException held;

    /** {@code secret} is the account's, or empty. */
    ProfileTrial(BoardProfile board, String secret, DoctorRequests requests, Consumer<Finding> report) {
        this.board = board;
        this.secret = secret;
        this.requests = requests;
        this.report = finding -> report.accept(new Finding(finding.level(), finding.topic(), redact(finding.text())));
    }

    /** It ends after a 401, since boards ban those who keep sending a bad secret. */
    void fetchFirstPages() {
        int tried = 0;
        boolean refused = false;
        while (!refused && tried < Math.min(board.sections().size(), MOST_SECTIONS)) {
            Section section = board.sections().get(tried++);
            Map<String, String> headers = board.headers(board.values(section, board.account()), secret);
            for (CollectionFindings collection : read(section, target -> get(target, headers))) {
                if (held == null || collection.result().status() != 0) {
                    collection.all().forEach(report);
                }
                refused |= collection.result().status() == 401;
            }
            if (held != null) {
                throw held;
            }
        }
        if (tried < board.sections().size()) {
            report.accept(Finding.note(
                    "sections",
                    "Only " + tried + " of " + board.sections().size() + " were tried. To try "
                            + Text.quoted(board.sections().get(tried).name()) + " or a later one, put it first."));
        }
    }

    /** For native Java, whose one page has all collections. It reads by itself, but for these three pointers. */
    void showRecordsOf(PollResponse page) {
        for (CollectionFindings collection : read(board.sections().get(0), target -> page)) {
            collection.records().forEach(report);
            collection.result().unfound().forEach((key, pointer) -> {
                if (key.matches("title|text|created")) {
                    report.accept(collection.unfound(key, pointer));
                }
            });
        }
    }

    private List<CollectionFindings> read(Section section, Function<String, PollResponse> get) {
        Map<String, PollResponse> responses = new HashMap<>();
        List<ListingTrial.Result> results = new ListingTrial(
                        board, requests.gateway().boardUrl())
                .of(section, target -> responses.computeIfAbsent(target, get));
        return results.stream()
                .map(result -> new CollectionFindings(
                        section.idOf(result.kind().collection()),
                        requireNonNull(board.spec().collections().get(result.kind())),
                        result,
                        answerTo(result, responses),
                        !secret.isEmpty(),
                        this::redact))
                .toList();
    }

    /** Empty if several targets have that path, since the answer may then be another collection's. */
    private static Optional<Outcome.Answered> answerTo(
            ListingTrial.Result result, Map<String, PollResponse> responses) {
        List<String> targets = responses.keySet().stream()
                .filter(target -> target.split("\\?", -1)[0].equals(result.route()))
                .toList();
        return targets.size() == 1
                ? requireNonNull(responses.get(targets.get(0))).answer(result.status())
                : Optional.empty();
    }

    /** A hold is kept for later, so that what came before it is still reported. */
    private PollResponse get(String target, Map<String, String> headers) {
        if (held == null) {
            try {
                return requests.get(target, headers);
            } catch (DoctorRequests.HeldException e) {
                held = e;
            }
        }
        return new PollResponse(BoardRequest.poll(target), new Outcome.NotSent("held"), Duration.ZERO);
    }

    /** Some boards escape each slash in their JSON. */
    private String redact(String text) {
        return secret.isEmpty()
                ? text
                : text.replace(secret, "[secret]").replace(secret.replace("/", "\\/"), "[secret]");
    }
}
