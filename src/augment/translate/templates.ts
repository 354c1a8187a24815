import type { StepContext } from '../../platform/artifacts.js';
import { Failure } from '../../platform/errors.js';
import type { Template } from '../template.js';
import type { TranslatorSettings } from './settings.js';

export interface TranslationRequest {
  from: string;
  to: string;
  translator: TranslatorSettings;
}

export interface TranslatedTemplates {
  templates: Template[];
  /** How many were dropped, by reason. */
  dropped: Record<string, number>;
}

export function translatorIdentity(translator: TranslatorSettings): Promise<unknown> {
  return Promise.resolve(translator);
}

export function translateTemplates(
  context: StepContext,
  templates: readonly Template[],
  request: TranslationRequest,
): Promise<TranslatedTemplates> {
  const cause = `${templates.length} templates in ${context.home} need the ${request.translator.engine} engine, which is not built`;
  return Promise.reject(new Failure({ cause, fix: 'unset augment.translator' }));
}
