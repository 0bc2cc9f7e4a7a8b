package io.jrxe.examples.guide;

import io.jrxe.verbs.CompletionQueue;
import io.jrxe.verbs.QueuePair;
import io.jrxe.verbs.RemoteAddress;
import io.jrxe.verbs.SendWr;
import io.jrxe.verbs.Sge;
import io.jrxe.verbs.WcStatus;
import io.jrxe.verbs.WorkCompletion;
import java.io.IOException;
import java.time.Duration;

/** Writes to a peer's memory, and reconnects when the transport gives up. */
public record Uploader(QueuePair qp, CompletionQueue cq, Runnable reconnect, int maxAttempts) {
    /** Returns the number of attempts that it took. */
    public int upload(Sge data, RemoteAddress target) throws IOException {
        for (int attempt = 1; ; attempt++) {
            qp.postSend(SendWr.write(attempt, target, data).signaled());
            WorkCompletion completion = cq.await(Duration.ofSeconds(5));
            if (completion.isSuccess()) {
                return attempt;
            }
            if (completion.status() != WcStatus.RETRY_EXC_ERR || attempt == maxAttempts) {
                throw new IOException(completion.status() + ": " + completion.explanation());
            }
            reconnect.run();
        }
    }
}
