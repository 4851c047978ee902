export interface FollowUp {
  logbook_suggestion: { title: string; text: string };
  next_step: string;
}

/** What a finished operation adds to its result, so that it reaches the logbook. */
export function followUp(title: string, text: string): FollowUp {
  return {
    logbook_suggestion: { title, text },
    next_step: 'Tell the user the outcome, and offer to post logbook_suggestion with create_logbook_entry.',
  };
}
