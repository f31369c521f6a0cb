#!/usr/bin/env node
import { clc } from '../cli/clc.ts';
import { runCommand } from '../cli/terminal.ts';

await runCommand(clc);
