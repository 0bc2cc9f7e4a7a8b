package io.jrxe.script.syntax;

/** What a declared name can stand for. A node's name is also that of its first QP and of its memory. */
public enum Role {
    NODE("a node"),
    PEER("a peer"),
    QP("a QP of a node"),
    PEER_QP("a QP of the peer"),
    SRQ("an SRQ"),
    REGION("a region"),
    FAST_REGION("a fast region"),
    WINDOW("a window"),
    SWITCH("a switch");

    final String phrase;

    Role(String phrase) {
        this.phrase = phrase;
    }
}
