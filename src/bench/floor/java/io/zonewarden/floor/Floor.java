package io.zonewarden.floor;

import io.smallrye.common.annotation.NonBlocking;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import java.nio.charset.StandardCharsets;

@Path("/{phase}/{resource}")
public class Floor {
    /** The API server wants its UID back, and always sends it within the first bytes. */
    @POST
    @NonBlocking
    @Produces("application/json")
    public byte[] allow(byte[] body) {
        String head = new String(body, 0, Math.min(body.length, 160), StandardCharsets.ISO_8859_1);
        int uid = head.indexOf("\"uid\":\"") + 7;
        return ("{\"apiVersion\":\"admission.k8s.io/v1\",\"kind\":\"AdmissionReview\",\"response\":{\"uid\":\""
                        + head.substring(uid, head.indexOf('"', uid)) + "\",\"allowed\":true}}")
                .getBytes(StandardCharsets.ISO_8859_1);
    }
}
