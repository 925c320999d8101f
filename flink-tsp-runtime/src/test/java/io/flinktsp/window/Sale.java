package io.flinktsp.window;

/** The event of these tests. A punctual one is ahead of every watermark sent before it. */
public record Sale(String shop, long item, long cents, boolean punctual) {}
