import { serveSteps } from '../driver/serve-steps.ts';

serveSteps();
