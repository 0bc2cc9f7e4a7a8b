/** Warnings about mistakes that pass on a quiet link and fail in production. */
@NullMarked
package io.jrxe.engine.misuse;

import org.jspecify.annotations.NullMarked;
