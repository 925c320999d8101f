package io.flinktsp.internal.coprocessor;

import io.flinktsp.api.TspOptions.Pinning;
import io.flinktsp.api.TspOptions.Sharing;
import java.io.Serializable;

/** How workers are laid out on the machine. */
public record NumaPolicy(Sharing sharing, Pinning pinning) implements Serializable {}
