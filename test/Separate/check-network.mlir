// RUN: espalier-opt %s --split-input-file --verify-diagnostics --espalier-check-network="remarks max-steps=1000"

spatial.network {
  // expected-error @below {{@b never receives on @link}}
  spatial.channel @link : i18 from @a to @b
  // expected-warning @below {{@spare is not used}}
  spatial.channel @spare : i18 from @a to @b
  spatial.core @a {
    %x = dataflow.read : i18
    // expected-note @below {{@a waits for @b to receive on @link}}
    spatial.send %x to @link : i18
  }
  spatial.core @b {}
}

// -----

spatial.network {
  spatial.channel @there : i18 from @a to @b
  spatial.channel @back : i18 from @b to @a
  spatial.core @a done {
    %x = dataflow.read : i18
    // expected-error @below {{deadlock: @a -> @b -> @a}}
    // expected-note @below {{@a waits for @b to receive on @there}}
    spatial.send %x to @there : i18
    %y = spatial.receive @back : i18
  }
  spatial.core @b {
    %one = arith.constant 1 : i18
    // expected-note @below {{@b waits for @a to receive on @back}}
    spatial.send %one to @back : i18
    %y = spatial.receive @there : i18
  }
}

// -----

// The count passes through a channel, and is one too many.
spatial.network {
  spatial.channel @link : i18 from @a to @b
  spatial.core @a {
    %two = arith.constant 2 : i18
    %send = spatial.subroutine {
      spatial.send %two to @link : i18
      spatial.yield
    }
    spatial.call %send() : () -> ()
    spatial.call %send() : () -> ()
  }
  spatial.core @b done {
    %zero = arith.constant 0 : i18
    %one = arith.constant 1 : i18
    %count = spatial.receive @link : i18
    scf.for %i = %zero to %count step %one : i18 {
      // expected-error @below {{deadlock: @b -> @a, which has finished}}
      // expected-note @below {{@b waits for @a to send on @link}}
      %x = spatial.receive @link : i18
    }
  }
}

// -----

// An actor may wait for ever.
// expected-remark @below {{the network is free of deadlock}}
spatial.network {
  spatial.channel @link : i18 from @a to @actor
  spatial.channel @reply : i18 from @actor to @a
  spatial.core @a done {
    %x = dataflow.read : i18
    spatial.send %x to @link : i18
    %y = spatial.receive @reply : i18
    spatial.send %y to @link : i18
  }
  spatial.core @actor {
    %true = arith.constant true
    scf.while : () -> () {
      scf.condition(%true)
    } do {
      %x = spatial.receive @link : i18
      // expected-warning @below {{a value is never received: @actor waits for @a to receive on @reply}}
      spatial.send %x to @reply : i18
      scf.yield
    }
  }
}

// -----

spatial.network {
  spatial.channel @link : i1 from @a to @b
  spatial.core @a {
    %x = dataflow.read : i1
    // expected-remark @below {{no deadlock up to here, where the transfers depend on unknown values}}
    scf.if %x {
      spatial.send %x to @link : i1
    }
  }
  spatial.core @b done {
    %x = spatial.receive @link : i1
  }
}

// -----

// The marker ends the loop.
// expected-remark @below {{the network is free of deadlock}}
spatial.network {
  spatial.channel @link : i18 from @a to @b
  spatial.core @a {
    %x = dataflow.read : i18
    spatial.send %x to @link : i18
    spatial.end @link
  }
  spatial.core @b done {
    scf.while : () -> () {
      %more, %x = spatial.receive_or_end @link : i18
      scf.condition(%more)
    } do {
      scf.yield
    }
  }
}

// -----

// With room for a message, both may send first.
spatial.network {
  spatial.channel @there : i18 from @a to @b
  spatial.channel @back : i18 from @b to @a capacity 1
  spatial.core @a {
    %x = dataflow.read : i18
    spatial.send %x to @there : i18
    %y = spatial.receive @back : i18
  }
  spatial.core @b done {
    %one = arith.constant 1 : i18
    // expected-remark @below {{no deadlock up to here, where a buffer may take the message}}
    spatial.send %one to @back : i18
    %x = spatial.receive @there : i18
  }
}
