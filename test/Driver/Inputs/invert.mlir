f18a.chip input <701 up> output <701 up> done 701 {
  f18a.node 701 b up {
    f18a.fetch_b
    f18a.not
    f18a.store_b
    f18a.jump warm
  }
}
