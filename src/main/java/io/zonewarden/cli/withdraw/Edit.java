package io.zonewarden.cli.withdraw;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Stream;

/** A change to one object. It is asked again whenever somebody else has written first. */
interface Edit {
    /** Changes the object in place, and says what it did. It says nothing if there was nothing to do. */
    List<String> applyTo(ObjectNode object);

    default Edit and(Edit next) {
        return object -> Stream.concat(applyTo(object).stream(), next.applyTo(object).stream())
                .toList();
    }
}
