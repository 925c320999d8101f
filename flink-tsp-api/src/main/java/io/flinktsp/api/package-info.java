/**
 * What a job declares: {@link io.flinktsp.api.Table tables}, the {@link
 * io.flinktsp.api.TransactionFunction functions} that use them, and {@link
 * io.flinktsp.api.TspOptions options}. Each event ends in one {@link io.flinktsp.api.Outcome}.
 */
@NullMarked
package io.flinktsp.api;

import org.jspecify.annotations.NullMarked;
