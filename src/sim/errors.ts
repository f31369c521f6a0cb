/** The code did something that would go wrong on a GPU. The message names the instruction and its offset. */
export class SimulationError extends Error {
  constructor(message: string) {
    super(message);
    this.name = 'SimulationError';
  }
}

export const hex = (value: number): string => `0x${value.toString(16)}`;
