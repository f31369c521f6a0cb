#!/usr/bin/env node
import { intelClc } from '../cli/intel-clc.ts';
import { runCommand } from '../cli/terminal.ts';

await runCommand(intelClc);
