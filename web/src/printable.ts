const HIDDEN = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** Replaces each control, invisible or unassigned character, and each unusual space. */
export const replaceHidden = (text: string, escape: (character: string) => string): string =>
  text.replace(HIDDEN, escape);

/** Escapes a stranger's text, so that it cannot steer a terminal, hide, or reorder its neighbours. */
export const printable = (text: string): string =>
  replaceHidden(text, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
