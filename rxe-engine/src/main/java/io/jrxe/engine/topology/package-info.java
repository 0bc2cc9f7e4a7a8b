/**
 * Networks of hosts, switches and cables. A {@link io.jrxe.engine.topology.Topology} describes one, and {@code
 * InProcessFabric.build} turns it into a running {@link io.jrxe.engine.topology.SwitchedNetwork}.
 */
@NullMarked
package io.jrxe.engine.topology;

import org.jspecify.annotations.NullMarked;
