/**
 * Event-time windows over KPAs.
 *
 * <p>A {@link io.flinktsp.internal.window.Bundler} beside each input subtask turns events into flat
 * <em>rows</em> and sends them in <em>parcels</em>. A parcel is for one <em>pane</em>, the stretch
 * of time between two window edges, and one <em>slice</em> of the keys, which is a key group. A
 * {@link io.flinktsp.internal.window.WindowStore} keeps the rows of each pane once, however many
 * windows share it. When a window closes, it sorts and evaluates one slice at a time, which keeps
 * the work in the cache.
 */
@NullMarked
package io.flinktsp.internal.window;

import org.jspecify.annotations.NullMarked;
