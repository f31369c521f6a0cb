import { serveSteps } from '../driver/workers/serve-steps.ts';

serveSteps();
