import type { Site } from '../../kernel/probes.ts';
import { type FaultKind, type FaultPlace, formatPlace, SimulationError } from '../errors.ts';
import type { WorkItem } from './work-items.ts';

export function placeOf(action: string, { position, callers }: Site, item: WorkItem): FaultPlace {
  return { ...position, action, workItem: item.id, callers };
}

export function fault(reason: string, kind: FaultKind, places: FaultPlace[], variable?: string): SimulationError {
  return new SimulationError(reason + places.map(formatPlace).join(''), kind, places, variable || undefined);
}
