version: 1
description: >-
  Take a magnet once round its hysteresis loop, up to a peak and down to zero,
  and then approach the working current from below.

parameters:
  magnet: { type: device, description: "The magnet, such as QF12" }
  peak: { type: number, min: 1, max: 200, units: A, description: The top of the loop }
  current: { type: number, min: 0, max: 200, units: A, description: The working current afterwards }
  step: { type: number, min: 0.1, max: 20, default: 5, units: A, description: The size of one step }
  interval_s:
    { type: number, min: 0.05, max: 60, default: 0.5, units: s, description: The time between steps }
  dwell_s:
    { type: number, min: 0, max: 600, default: 2, units: s, description: The rest at each end of the loop }

preconditions:
  - pv: ${magnet.STATE_RB}
    equals: "ON"
    message: Switch it on first. After a trip, use recover_magnet.

steps:
  - do: ramp
    pv: ${magnet.CURRENT_SP}
    to: ${peak}
    step: ${step}
    interval_s: ${interval_s}
    while: { pv: "${magnet.STATE_RB}", equals: "ON" }
  - do: wait_until
    pv: ${magnet.CURRENT_RB}
    equals: ${peak}
    tolerance: 0.1
    timeout_s: 30
  - do: pause
    seconds: ${dwell_s}

  - do: ramp
    pv: ${magnet.CURRENT_SP}
    to: 0
    step: ${step}
    interval_s: ${interval_s}
    while: { pv: "${magnet.STATE_RB}", equals: "ON" }
  - do: wait_until
    pv: ${magnet.CURRENT_RB}
    equals: 0
    tolerance: 0.1
    timeout_s: 30
  - do: pause
    seconds: ${dwell_s}

  - do: ramp
    pv: ${magnet.CURRENT_SP}
    to: ${current}
    step: ${step}
    interval_s: ${interval_s}
    while: { pv: "${magnet.STATE_RB}", equals: "ON" }
  - do: wait_until
    pv: ${magnet.CURRENT_RB}
    equals: ${current}
    tolerance: 0.1
    timeout_s: 30

# Half a cycle leaves an unknown field, and a magnet must not stay at its peak.
on_abort:
  - do: ramp
    pv: ${magnet.CURRENT_SP}
    to: 0
    step: ${step}
    interval_s: ${interval_s}
  - do: log
    text: The cycle of ${magnet} was stopped, and its setpoint is at 0 A. Cycle it again before use.
