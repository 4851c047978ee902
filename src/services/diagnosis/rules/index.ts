import { archiverNotRecording } from './archiving.js';
import { clockSkew } from './clock-skew.js';
import { changedByDeployment, deploymentNotApplied } from './deployment.js';
import { duplicatePv } from './duplicate.js';
import { frozenReading } from './frozen.js';
import { hardwareLink } from './hardware-link.js';
import { hung } from './hung.js';
import { interlock } from './interlock.js';
import { limitAlarm } from './limit-alarm.js';
import { motorBlocked } from './motor.js';
import { nodeDown } from './node-down.js';
import { notFollowing } from './not-following.js';
import { partialBoot } from './partial-boot.js';
import { cannotStart, crashLoop, hardwareUnreachableAtBoot, outOfMemory } from './pod-failures.js';
import type { Rule } from './rule.js';
import { settingsLost } from './settings-lost.js';
import { networkPath, notAnswering, secondIocNotAnswering, unexplainedOutage, unknownPv } from './silence.js';
import { stoppedOnPurpose } from './stopped.js';
import { writeBlocked } from './write-blocked.js';

/** Their order does not matter: `CAUSES` and what each explains decide what comes first. */
export const RULES: readonly Rule[] = [
  nodeDown,
  stoppedOnPurpose,
  outOfMemory,
  hardwareUnreachableAtBoot,
  cannotStart,
  crashLoop,
  hung,
  partialBoot,
  changedByDeployment,
  deploymentNotApplied,
  unknownPv,
  networkPath,
  notAnswering,
  secondIocNotAnswering,
  unexplainedOutage,
  duplicatePv,
  hardwareLink,
  interlock,
  settingsLost,
  motorBlocked,
  writeBlocked,
  clockSkew,
  frozenReading,
  notFollowing,
  limitAlarm,
  archiverNotRecording,
];
