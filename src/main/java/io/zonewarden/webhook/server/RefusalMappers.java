package io.zonewarden.webhook.server;

import io.zonewarden.platform.http.RefusedException;
import jakarta.inject.Singleton;
import jakarta.ws.rs.ClientErrorException;
import jakarta.ws.rs.NotAllowedException;
import jakarta.ws.rs.core.MediaType;
import org.jboss.resteasy.reactive.RestResponse;
import org.jboss.resteasy.reactive.RestResponse.ResponseBuilder;
import org.jboss.resteasy.reactive.server.ServerExceptionMapper;

/** Answers in plain text for a request that reaches no webhook. Inside a resource, a mapper would miss those that match none. */
@Singleton
public class RefusalMappers {
    private final ReviewDispatcher webhooks;

    RefusalMappers(ReviewDispatcher webhooks) {
        this.webhooks = webhooks;
    }

    @ServerExceptionMapper
    public RestResponse<String> refused(RefusedException refusal) {
        return ResponseBuilder.<String>create(refusal.status())
                .entity(refusal.getMessage() + "\n")
                .type(MediaType.TEXT_PLAIN_TYPE)
                .build();
    }

    @ServerExceptionMapper
    public RestResponse<String> unrouted(ClientErrorException failure) {
        return refused(
                failure instanceof NotAllowedException
                        ? new RefusedException(405, "use POST")
                        : webhooks.noSuchRoute());
    }
}
