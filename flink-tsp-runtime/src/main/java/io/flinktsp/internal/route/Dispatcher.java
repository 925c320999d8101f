package io.flinktsp.internal.route;

import io.flinktsp.internal.definition.Flows;
import io.flinktsp.internal.key.Placement;
import io.flinktsp.internal.order.Bundle;
import io.flinktsp.internal.order.Post;
import io.flinktsp.internal.order.ReadRequest;
import io.flinktsp.internal.order.ShardInput;
import io.flinktsp.internal.order.Splitter;
import java.util.function.Consumer;

/** Takes what a router makes to several shards. */
public final class Dispatcher implements Consumer<ShardInput> {
  private final Splitter splitter;
  private final int shards;
  private final HomePolicy policy;
  private final Post<ShardInput> post;

  public Dispatcher(Placement placement, Flows flows, HomePolicy policy, Post<ShardInput> post) {
    this.splitter = new Splitter(placement, flows);
    this.shards = placement.shards();
    this.policy = policy;
    this.post = post;
  }

  @Override
  public void accept(ShardInput record) {
    if (record instanceof Bundle bundle) {
      int[] owners = splitter.ownersOf(bundle);
      splitter.split(bundle, owners, policy.homesOf(bundle, owners), post);
    } else if (record instanceof ReadRequest) {
      for (int shard = 0; shard < shards; shard++) {
        post.send(shard, record);
      }
    } else {
      post.send(0, record);
    }
  }
}
