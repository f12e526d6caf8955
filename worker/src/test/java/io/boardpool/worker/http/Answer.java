package io.boardpool.worker.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.internal.Json;
import java.net.http.HttpHeaders;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** An HTTP response. */
record Answer(int status, HttpHeaders headers, String body) {

    String header(String name) {
        return headers.firstValue(name).orElse("");
    }

    /** The body of a success. */
    JsonNode json() {
        assertThat(status).as(body).isBetween(200, 299);
        return Json.read(body);
    }

    String text(String field) {
        return Json.text(json(), field);
    }

    /** One field of each entry of an array. */
    List<String> each(String array, String field) {
        return json().path(array)
                .valueStream()
                .map(entry -> Json.text(entry, field))
                .toList();
    }

    /** Asserts a problem document with that status, and returns its detail. */
    String problem(int expected) {
        assertThat(status).as(body).isEqualTo(expected);
        assertThat(header("Content-Type")).startsWith("application/problem+json");
        JsonNode problem = Json.read(body);
        assertThat(problem.propertyNames()).contains("type", "title", "detail");
        assertThat(problem.path("status").asInt()).isEqualTo(expected);
        assertThat(body).doesNotContain("Exception", "io.boardpool");
        return Json.text(problem, "detail");
    }
}
