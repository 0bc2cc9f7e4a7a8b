/**
 * Where devices come from: {@link io.jrxe.engine.InProcessFabric} for tests, and {@link io.jrxe.engine.UdpFabric} for
 * other processes, hosts and real RoCE devices.
 */
@NullMarked
package io.jrxe.engine;

import org.jspecify.annotations.NullMarked;
