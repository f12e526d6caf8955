package io.boardpool.common.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.boardpool.common.Item;
import io.boardpool.common.ItemKind;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class JsonTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"z\":[],\"a\":{},\"n\":null}",
                "[1.10,0.12345678901234567890123,123456789012345678901234567890]",
                "\"Привет 🙂\""
            })
    void valuesPassThroughUnchanged(String json) {
        assertThat(Json.write(Json.read(json))).isEqualTo(json);
    }

    @Property(seed = "1", tries = 300)
    void anyTextSurvivesUtf8(@ForAll List<@IntRange(min = 0, max = 0xFFFF) Integer> units) {
        StringBuilder text = new StringBuilder();
        units.forEach(unit -> text.append((char) unit.intValue()));
        String sent = new String(Json.write(text.toString()).getBytes(UTF_8), UTF_8);

        assertThat(Json.read(sent).asString()).isEqualTo(text.toString());
        assertThat(sent.chars()).noneMatch(Character::isISOControl);
    }

    @Test
    void notANumberIsReadAndWrittenAsValidJson() {
        assertThat(Json.write(Json.read("[NaN,Infinity]"))).isEqualTo("[\"NaN\",\"Infinity\"]");
    }

    @Test
    void aThousandLevelsOfNestingAreRead() {
        String deep = "[".repeat(1000) + "]".repeat(1000);
        assertThat(Json.write(Json.read(deep))).isEqualTo(deep);
    }

    @Test
    void onlyWhatOrdinaryParsersReadIsPortable() {
        assertThat(List.of("[".repeat(200) + "]".repeat(200), "9".repeat(900), "[1e400]"))
                .allMatch(json -> Json.readPortable(json).isPresent());
        assertThat(List.of("[".repeat(201) + "]".repeat(201), "9".repeat(901), "[10e2147483647]", "1e9999999999"))
                .allMatch(json -> Json.readPortable(json).isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "null", "[]", "<html>", "{\"a\":", "{} {}"})
    void onlyOneWholeObjectIsAnObject(String text) {
        assertThat(Json.readObject(text)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"word,x", "number,7", "nothing,''", "list,''", "missing,''"})
    void onlyAScalarHasText(String field, String expected) {
        JsonNode object = Json.read("{\"word\":\"x\",\"number\":7,\"nothing\":null,\"list\":[1]}");
        assertThat(Json.text(object, field)).isEqualTo(expected);
    }

    @Test
    void anItemSurvivesItsJsonForm() {
        Item item = new Item(ItemKind.REPLY, "r1", "t1", "ann", "bob", "{\"body\":\"hi\",\"new\":[1.0]}");
        assertThat(JsonCodec.item(Json.read(Json.write(JsonCodec.json(item))))).isEqualTo(item);
    }
}
