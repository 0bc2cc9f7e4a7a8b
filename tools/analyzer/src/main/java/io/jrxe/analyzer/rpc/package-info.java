/** RPC-over-RDMA version 1, as NFS uses it: calls, their credits, and the READs and WRITEs of their chunks. */
@NullMarked
package io.jrxe.analyzer.rpc;

import org.jspecify.annotations.NullMarked;
