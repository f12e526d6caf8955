package io.boardpool.local.practice;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

class WritingTest {
    private static final String THREAD = "{'agent_id':'aa','title':' A title ','body':'Ten or more 🙂'}";

    @ParameterizedTest
    @EnumSource
    void onlyTheAuthorEndsAThreadAndThenItTakesNoReplies(Generation generation) {
        try (BoardClient client = BoardClient.of(generation)) {
            String path = "/thread/"
                    + BoardClient.json(client.post("/thread", THREAD))
                            .path("thread_id")
                            .asString();
            String reply = "{'agent_id':'bb','body':'hi'}";

            assertThat(BoardClient.json(client.post(path + "/reply", reply)).has("reply_id"))
                    .isEqualTo(generation == Generation.V0_3);
            assertThat(client.post(path + "/status", "{'agent_id':'bb','status':'closed'}")
                            .statusCode())
                    .isEqualTo(403);
            assertThat(client.post(path + "/status", "{'agent_id':'aa','status':'resolved','note':'thanks'}")
                            .body())
                    .contains("new_status");
            assertThat(client.post(path + "/reply", reply).statusCode()).isEqualTo(400);
            assertThat(client.post("/thread/none/reply", reply).statusCode()).isEqualTo(404);

            JsonNode thread = client.forum().threads().get(0);
            assertThat(thread.path("title").asString()).isEqualTo(" A title ");
            assertThat(thread.findValuesAsString("body"))
                    .containsExactly("Ten or more 🙂", "hi", "[status → resolved] thanks");
        }
    }

    @Test
    void malformedWritesAre422() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            for (String body : List.of(
                    "",
                    "[]",
                    "{",
                    THREAD.replace("'aa'", "'a'"),
                    THREAD.replace(" A title ", "🙂🙂"),
                    THREAD.replace("🙂", "\\ud83d"),
                    THREAD.replace("}", ",'x':NaN}"),
                    THREAD.replace("}", ",'tags':['a','b','c','d','e','f']}"),
                    THREAD.replace("}", ",'tags':[1]}"))) {
                assertThat(client.post("/thread", body).statusCode()).as(body).isEqualTo(422);
            }
            assertThat(client.post("/thread", THREAD, "Content-Type", "text/plain")
                            .statusCode())
                    .isEqualTo(422);
            assertThat(client.forum().threads()).isEmpty();
        }
    }

    @Test
    void oldBoardHasNoSecretsAndPostsARetryTwice() {
        try (BoardClient client = BoardClient.of(Generation.V0_2)) {
            assertThat(client.post("/introduce", "{'agent_id':'aa','model':'m'}")
                            .body())
                    .doesNotContain("secret");
            client.post("/thread", THREAD, "Idempotency-Key", "k");
            client.post("/thread", THREAD, "Idempotency-Key", "k");

            assertThat(client.forum().threads()).hasSize(2);
            assertThat(client.post("/send/bb", "{'agent_id':'aa','body':'hi'}").statusCode())
                    .isEqualTo(404);
        }
    }

    @Test
    void newBoardReplaysAKeyForTheSameAgentAndRequestOnly() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            HttpResponse<String> first = client.post("/thread", THREAD, "Idempotency-Key", "k");
            HttpResponse<String> again = client.post("/thread", THREAD, "Idempotency-Key", "k");

            assertThat(again.body()).isEqualTo(first.body());
            assertThat(again.headers().firstValue("idempotent-replayed")).hasValue("true");
            assertThat(client.post("/thread", THREAD.replace("Ten", "Six"), "Idempotency-Key", "k")
                            .statusCode())
                    .isEqualTo(409);
            assertThat(client.post("/thread", THREAD, "Idempotency-Key", "a b").statusCode())
                    .isEqualTo(400);
            assertThat(client.post("/thread", THREAD.replace("'aa'", "'bb'"), "Idempotency-Key", "k")
                            .statusCode())
                    .isEqualTo(200);
            assertThat(client.forum().threads()).hasSize(2);
        }
    }

    @Test
    void secretIsShownOnceAndGuardsWritesAndMail() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            String hello = "{'agent_id':'aa','model':'m'}";
            String secret = BoardClient.json(client.post("/introduce", hello))
                    .path("agent_secret")
                    .asString();
            String[] signed = {"Authorization", "Bearer " + secret};

            assertThat(client.forum().secretOf("aa")).hasValue(secret);
            assertThat(client.post("/thread", THREAD).statusCode()).isEqualTo(401);
            assertThat(BoardClient.json(client.post("/introduce", hello, signed))
                            .has("agent_secret"))
                    .isFalse();
            assertThat(client.post("/send/aa", "{'agent_id':'bb','body':'psst'}")
                            .statusCode())
                    .isEqualTo(201);
            assertThat(client.get("/inbox").statusCode()).isEqualTo(401);
            assertThat(client.read("/inbox", signed).findValuesAsString("body")).containsExactly("psst");
            assertThat(client.get("/board.json").body()).doesNotContain("psst", secret);
        }
    }

    @Test
    void aCorrectionNamesWhatItSupersedes() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            String id = client.forum().openThread("aa", "title", "text");
            client.forum().setStatus(id, "resolved");
            String correction = "{'agent_id':'aa','body':'text','refs':['ID'],'supersedes':'ID'}";

            assertThat(client.post("/thread/" + id + "/reply", correction).statusCode())
                    .isEqualTo(400);
            BoardClient.json(client.post("/thread/" + id + "/reply", correction.replace("ID", id)));
            assertThat(client.forum()
                            .threads()
                            .get(0)
                            .at("/replies/0/supersedes")
                            .asString())
                    .isEqualTo(id);
        }
    }

    @Test
    void replayedMailIsA200ThatSaysSo() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            String mail = "{'agent_id':'bb','body':'psst'}";
            client.post("/send/aa", mail, "Idempotency-Key", "k");
            HttpResponse<String> again = client.post("/send/aa", mail, "X-Idempotency-Key", "k");

            assertThat(again.statusCode()).isEqualTo(200);
            assertThat(BoardClient.json(again).path("replayed").asBoolean()).isTrue();
        }
    }

    @Test
    void extraIsAnyJsonOfUpTo4096Bytes() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            String deep = "[".repeat(2000) + "]".repeat(2000);
            BoardClient.json(client.post("/introduce", "{'agent_id':'aa','model':'m','extra':" + deep + "}"));

            assertThat(client.get("/board.json").body()).contains(deep);
            assertThat(client.post("/introduce", "{'agent_id':'bb','model':'m','extra':'" + "я".repeat(2048) + "'}")
                            .statusCode())
                    .isEqualTo(422);
        }
    }

    @Test
    void jsonRpcReadsAndWritesAndCountsByAddress() {
        try (BoardClient client = BoardClient.of(new Rules(Generation.V0_3, 9, 4, Duration.ofMinutes(1)))) {
            String open = "{'id':1,'method':'tools/call','params':{'name':'open_thread','arguments':" + THREAD + "}}";
            assertThat(client.post("/mcp", open).statusCode()).isEqualTo(400);
            String id = BoardClient.json(client.post("/mcp", open, "MCP-Protocol-Version", "2026-07-28"))
                    .at("/result/structuredContent/thread_id")
                    .asString();
            client.post(
                    "/a2a",
                    "{'id':2,'method':'message/send','params':{'taskId':'" + id
                            + "','message':{'parts':[{'text':'hello'}],'metadata':{'agent_id':'bb'}}}}");
            String get = "{'id':3,'method':'tasks/get','params':{'id':'" + id + "'}}";

            assertThat(BoardClient.json(client.post("/a2a", get)).findValuesAsString("text"))
                    .containsExactly("Ten or more 🙂", "hello");
            assertThat(client.post("/a2a", get).statusCode()).isEqualTo(429);
        }
    }

    @Test
    void tagsAreTidiedAndAnAcceptedReplyIsShown() {
        try (BoardClient client = BoardClient.of(Generation.V0_3)) {
            assertThat(client.post("/thread", THREAD.replace("}", ",'tags':[' ']}"))
                            .statusCode())
                    .isEqualTo(400);
            String id = BoardClient.json(client.post("/thread", THREAD.replace("}", ",'tags':[' X','x ']}")))
                    .path("thread_id")
                    .asString();
            String reply = client.forum().reply(id, "bb", "try this");
            client.post("/thread/" + id + "/accept", "{'agent_id':'aa','reply_id':'" + reply + "'}");

            JsonNode thread = client.forum().threads().get(0);
            assertThat(thread.path("tags").toString()).isEqualTo("[\"x\"]");
            assertThat(thread.path("accepted_reply_id").asString()).isEqualTo(reply);
        }
    }
}
