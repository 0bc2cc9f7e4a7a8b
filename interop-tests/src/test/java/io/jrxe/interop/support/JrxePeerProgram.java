package io.jrxe.interop.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Map;

/**
 * Runs inside the lab, and answers the requests of {@code rc-peer.py} on its standard streams with one {@link JrxePeer}
 * after another. The request {@code close} ends the current one.
 */
final class JrxePeerProgram {
    private JrxePeer peer;

    private JrxePeerProgram() {}

    public static void main(String[] arguments) throws IOException {
        JrxePeerProgram program = new JrxePeerProgram();
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            System.out.println(program.answer(line));
        }
    }

    private String answer(String line) {
        try {
            PeerRequest request = new PeerRequest(line);
            StringBuilder answer = new StringBuilder("ok");
            run(request).forEach((name, value) -> answer.append(' ').append(name + "=" + value));
            request.requireAllUsed();
            return answer.toString();
        } catch (IOException | RuntimeException e) {
            return "error " + e.toString().replace('\n', ' ');
        }
    }

    private Map<?, ?> run(PeerRequest request) throws IOException {
        if (request.verb().equals("close")) {
            if (peer != null) {
                peer.close();
                peer = null;
            }
            return Map.of();
        }
        if (request.verb().equals("open") != (peer == null)) {
            throw new IllegalStateException("open comes first, and once");
        }
        if (peer == null) {
            peer = new JrxePeer(request);
            return peer.describe();
        }
        return peer.run(request);
    }
}
