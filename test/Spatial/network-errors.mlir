// RUN: espalier-opt %s --split-input-file --verify-diagnostics

spatial.network {
  // expected-error @+1 {{ends at @nowhere, which is not a core}}
  spatial.channel @link : i18 from @a to @nowhere
  spatial.core @a {
  }
}

// -----

spatial.network {
  spatial.channel @link : i18 from @a to @b
  spatial.core @a {
    // expected-error @+1 {{is in @a, but that end of @link is in @b}}
    %x = spatial.receive @link : i18
  }
  spatial.core @b {
  }
}

// -----

spatial.network {
  spatial.channel @link : i18 from @a to @b
  spatial.core @a {
  }
  spatial.core @b {
    // expected-error @+1 {{transfers ('i8'), but @link carries ('i18')}}
    %x = spatial.receive @link : i8
  }
}

// -----

spatial.network {
  // expected-note @+1 {{the other is @a}}
  spatial.core @a at <1, 2> {
  }
  // expected-error @+1 {{another}}
  spatial.core @b at <1, 2> {
  }
}

// -----

spatial.network {
  spatial.channel @link : i18 from @a to @b
  spatial.core @a {
    %true = arith.constant true
    // expected-error @+1 {{has 2 guards for 1}}
    %which = spatial.select [@link] when (%true, %true)
  }
  spatial.core @b {
  }
}

// -----

spatial.network {
  spatial.channel @link : i18 from @a to @b
  spatial.core @a {
    // expected-error @+1 {{names @link twice}}
    %which = spatial.select [@link, @link]
  }
  spatial.core @b {
  }
}

// -----

spatial.network {
  spatial.channel @link : i18 from @a to @b
  spatial.core @a {
  }
  spatial.core @b {
    // expected-error @+1 {{is in @b, but that end of @link is in @a}}
    spatial.end @link
  }
}
