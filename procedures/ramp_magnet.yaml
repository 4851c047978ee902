version: 1
description: Ramp a magnet's current to a new value in small steps, and wait for the supply to follow.

parameters:
  magnet: { type: device, description: "The magnet, such as QF12" }
  current: { type: number, min: -200, max: 200, units: A, description: The current to reach }
  step: { type: number, min: 0.01, max: 10, default: 1, units: A, description: The size of one step }
  interval_s:
    { type: number, min: 0.05, max: 60, default: 0.5, units: s, description: The time between steps }

preconditions:
  - pv: ${magnet.STATE_RB}
    equals: "ON"
    message: Switch it on first. After a trip, use recover_magnet.

steps:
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

# Whoever stops a ramp wants the magnet to stop moving, so nothing is written here.
on_abort:
  - do: log
    text: The ramp of ${magnet} to ${current} A was stopped. Its setpoint stays where the ramp left it.
