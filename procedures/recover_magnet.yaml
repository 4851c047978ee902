version: 1
description: >-
  Recover a magnet after a trip whose cause has been cleared: reset its supply,
  switch it on at 0 A, and ramp back to the working current.

parameters:
  magnet: { type: device, description: "The magnet, such as QF12" }
  current: { type: number, min: -200, max: 200, units: A, description: The working current }
  step: { type: number, min: 0.1, max: 10, default: 2, units: A, description: The size of one step }
  interval_s:
    { type: number, min: 0.05, max: 60, default: 0.5, units: s, description: The time between steps }

preconditions:
  - pv: ${magnet.STATE_RB}
    not_equals: "ON"
    message: It has not tripped. To change its current, use ramp_magnet.
  - pv: ${magnet.CURRENT_RB}
    equals: 0
    tolerance: 0.5
    message: Wait until the current has decayed.

steps:
  # Or the supply would jump to its old setpoint when it comes on.
  - do: set
    pv: ${magnet.CURRENT_SP}
    value: 0
  - do: set
    pv: ${magnet.STATE_SP}
    value: RESET
  - do: wait_until
    pv: ${magnet.STATE_RB}
    not_equals: FAULT
    timeout_s: 10
    message: The cause of the trip is still there. See diagnose_device.
  - do: set
    pv: ${magnet.STATE_SP}
    value: "ON"
  - do: wait_until
    pv: ${magnet.STATE_RB}
    equals: "ON"
    timeout_s: 10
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

on_abort:
  - do: ramp
    pv: ${magnet.CURRENT_SP}
    to: 0
    step: ${step}
    interval_s: ${interval_s}
  - do: log
    text: The recovery of ${magnet} was stopped, and its setpoint is at 0 A.
