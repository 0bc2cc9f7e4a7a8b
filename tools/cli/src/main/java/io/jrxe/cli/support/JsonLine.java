package io.jrxe.cli.support;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.LinkedHashMap;
import java.util.Map;

/** One object of JSON Lines output, whose fields keep their order. */
public final class JsonLine {
    private static final JsonFactory FACTORY = new JsonFactory();

    private final Map<String, Object> fields = new LinkedHashMap<>();

    /** The value is a number, a boolean or another object; anything else is written as its text. */
    public JsonLine put(String name, Object value) {
        fields.put(name, value);
        return this;
    }

    /** A 64-bit value, which a JSON number would round. */
    public JsonLine hex(String name, long value) {
        return put(name, "0x" + Long.toHexString(value));
    }

    @Override
    public String toString() {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = FACTORY.createGenerator(text)) {
            write(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private void write(JsonGenerator json) throws IOException {
        json.writeStartObject();
        for (Map.Entry<String, Object> field : fields.entrySet()) {
            json.writeFieldName(field.getKey());
            Object value = field.getValue();
            if (value instanceof JsonLine nested) {
                nested.write(json);
            } else if (value instanceof Double real) {
                json.writeNumber(new BigDecimal(real, new MathContext(6)).toPlainString());
            } else if (value instanceof Number whole) {
                json.writeNumber(whole.longValue());
            } else if (value instanceof Boolean truth) {
                json.writeBoolean(truth);
            } else {
                json.writeString(value.toString());
            }
        }
        json.writeEndObject();
    }
}
