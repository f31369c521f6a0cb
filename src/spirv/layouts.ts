// Names and numbers are those of the Khronos Group's SPIR-V 1.6 grammar (SPIRV-Headers).

/**
 * Maps a layout to the names that have it. A layout lists operand kinds; `?` marks an optional one and `*` a run
 * to the end. Capitalised kinds are the enumerations of enums.ts, and `OperandKind` describes the others.
 */
export type Layouts = Readonly<Record<string, string>>;

export const INSTRUCTION_LAYOUTS: Layouts = {
  '': `Nop FunctionEnd EmitVertex EndPrimitive Kill Return Unreachable NoLine TerminateInvocation
    BeginInvocationInterlockEXT EndInvocationInterlockEXT DemoteToHelperInvocation`,
  'type result': `Undef ConstantTrue ConstantFalse ConstantNull SpecConstantTrue SpecConstantFalse FunctionParameter
    CreateUserEvent GetDefaultQueue IsHelperInvocationEXT SaveMemoryINTEL`,
  string: 'SourceContinued SourceExtension Extension ModuleProcessed',
  'SourceLanguage word id? string?': 'Source',
  'id string': 'Name',
  'id word string': 'MemberName',
  'result string': 'String ExtInstImport TypeOpaque',
  'id word word': 'Line',
  'type result id extended id*': 'ExtInst',
  'AddressingModel MemoryModel': 'MemoryModel',
  'ExecutionModel id string id*': 'EntryPoint',
  'id ExecutionMode': 'ExecutionMode ExecutionModeId',
  Capability: 'Capability',
  result: `TypeVoid TypeBool TypeSampler TypeEvent TypeDeviceEvent TypeReserveId TypeQueue DecorationGroup Label
    TypePipeStorage TypeNamedBarrier`,
  'result word word': 'TypeInt',
  'result word': 'TypeFloat',
  'result id word': 'TypeVector TypeMatrix',
  'result id Dim word word word word ImageFormat AccessQualifier?': 'TypeImage',
  'result id': 'TypeSampledImage TypeRuntimeArray',
  'result id id': 'TypeArray',
  'result id*': 'TypeStruct AliasScopeListDeclINTEL',
  'result StorageClass id': 'TypePointer',
  'result id id*': 'TypeFunction',
  'result AccessQualifier': 'TypePipe TypeBufferSurfaceINTEL',
  'id StorageClass': 'TypeForwardPointer',
  'type result number': 'Constant SpecConstant',
  'type result id*': 'ConstantComposite SpecConstantComposite CompositeConstruct Phi FunctionPointerCallINTEL',
  'type result SamplerAddressingMode word SamplerFilterMode': 'ConstantSampler',
  'type result opcode': 'SpecConstantOp',
  'type result FunctionControl id': 'Function',
  'type result id id*': 'FunctionCall AccessChain InBoundsAccessChain AsmCallINTEL',
  'type result StorageClass id?': 'Variable',
  'type result id id id': `ImageTexelPointer VectorInsertDynamic Select BitFieldSExtract BitFieldUExtract AtomicLoad
    AtomicIIncrement AtomicIDecrement GroupBroadcast GetNumPipePackets GetMaxPipePackets BuildNDRange
    AtomicFlagTestAndSet GroupNonUniformBroadcast GroupNonUniformBallotBitExtract GroupNonUniformShuffle
    GroupNonUniformShuffleXor GroupNonUniformShuffleUp GroupNonUniformShuffleDown GroupNonUniformQuadBroadcast
    GroupNonUniformQuadSwap SubgroupShuffleDownINTEL SubgroupShuffleUpINTEL`,
  'type result id MemoryAccess?': 'Load',
  'id id MemoryAccess?': 'Store',
  'id id MemoryAccess? MemoryAccess?': 'CopyMemory',
  'id id id MemoryAccess? MemoryAccess?': 'CopyMemorySized',
  'type result id id id*': 'PtrAccessChain InBoundsPtrAccessChain',
  'type result id word': 'ArrayLength',
  'type result id': `GenericPtrMemSemantics CopyObject Transpose Image ImageQueryFormat ImageQueryOrder
    ImageQuerySize ImageQueryLevels ImageQuerySamples ConvertFToU ConvertFToS ConvertSToF ConvertUToF UConvert
    SConvert FConvert QuantizeToF16 ConvertPtrToU SatConvertSToU SatConvertUToS ConvertUToPtr PtrCastToGeneric
    GenericCastToPtr Bitcast SNegate FNegate Any All IsNan IsInf IsFinite IsNormal SignBitSet LogicalNot Not
    BitReverse BitCount DPdx DPdy Fwidth DPdxFine DPdyFine FwidthFine DPdxCoarse DPdyCoarse FwidthCoarse
    IsValidReserveId IsValidEvent ImageSparseTexelsResident SizeOf CreatePipeFromPipeStorage NamedBarrierInitialize
    GroupNonUniformElect CopyLogical SubgroupBallotKHR SubgroupFirstInvocationKHR SubgroupAllKHR SubgroupAnyKHR
    SubgroupAllEqualKHR ReadClockKHR SubgroupBlockReadINTEL UCountLeadingZerosINTEL UCountTrailingZerosINTEL
    ConstantFunctionPointerINTEL VariableLengthArrayINTEL PtrCastToCrossWorkgroupINTEL CrossWorkgroupCastToPtrINTEL`,
  'id Decoration': 'Decorate DecorateId DecorateString',
  'id word Decoration': 'MemberDecorate MemberDecorateString',
  'id id*': 'GroupDecorate',
  'id member*': 'GroupMemberDecorate',
  'type result id id': `VectorExtractDynamic SampledImage ImageQuerySizeLod ImageQueryLod IAdd FAdd ISub FSub IMul
    FMul UDiv SDiv FDiv UMod SRem SMod FRem FMod VectorTimesScalar MatrixTimesScalar VectorTimesMatrix
    MatrixTimesVector MatrixTimesMatrix OuterProduct Dot IAddCarry ISubBorrow UMulExtended SMulExtended
    LessOrGreater Ordered Unordered LogicalEqual LogicalNotEqual LogicalOr LogicalAnd IEqual INotEqual UGreaterThan
    SGreaterThan UGreaterThanEqual SGreaterThanEqual ULessThan SLessThan ULessThanEqual SLessThanEqual FOrdEqual
    FUnordEqual FOrdNotEqual FUnordNotEqual FOrdLessThan FUnordLessThan FOrdGreaterThan FUnordGreaterThan
    FOrdLessThanEqual FUnordLessThanEqual FOrdGreaterThanEqual FUnordGreaterThanEqual ShiftRightLogical
    ShiftRightArithmetic ShiftLeftLogical BitwiseOr BitwiseXor BitwiseAnd GroupAll GroupAny GroupNonUniformAll
    GroupNonUniformAny GroupNonUniformAllEqual GroupNonUniformBroadcastFirst GroupNonUniformBallot
    GroupNonUniformInverseBallot GroupNonUniformBallotFindLSB GroupNonUniformBallotFindMSB PtrEqual PtrNotEqual
    PtrDiff SubgroupReadInvocationKHR SubgroupShuffleINTEL SubgroupShuffleXorINTEL SubgroupImageBlockReadINTEL
    AbsISubINTEL AbsUSubINTEL IAddSatINTEL UAddSatINTEL IAverageINTEL UAverageINTEL IAverageRoundedINTEL
    UAverageRoundedINTEL ISubSatINTEL USubSatINTEL IMul32x16INTEL UMul32x16INTEL ExpectKHR ReadPipeBlockingINTEL
    WritePipeBlockingINTEL`,
  'type result id id word*': 'VectorShuffle CompositeInsert',
  'type result id word*': 'CompositeExtract',
  'type result id id ImageOperands?': `ImageSampleImplicitLod ImageSampleProjImplicitLod ImageFetch ImageRead
    ImageSparseSampleImplicitLod ImageSparseSampleProjImplicitLod ImageSparseFetch ImageSparseRead`,
  'type result id id ImageOperands': `ImageSampleExplicitLod ImageSampleProjExplicitLod ImageSparseSampleExplicitLod
    ImageSparseSampleProjExplicitLod`,
  'type result id id id ImageOperands?': `ImageSampleDrefImplicitLod ImageSampleProjDrefImplicitLod ImageGather
    ImageDrefGather ImageSparseSampleDrefImplicitLod ImageSparseSampleProjDrefImplicitLod ImageSparseGather
    ImageSparseDrefGather`,
  'type result id id id ImageOperands': `ImageSampleDrefExplicitLod ImageSampleProjDrefExplicitLod
    ImageSparseSampleDrefExplicitLod ImageSparseSampleProjDrefExplicitLod`,
  'id id id ImageOperands?': 'ImageWrite',
  'type result id StorageClass': 'GenericCastToPtrExplicit',
  'type result id id id id': `BitFieldInsert AtomicExchange AtomicIAdd AtomicISub AtomicSMin AtomicUMin AtomicSMax
    AtomicUMax AtomicAnd AtomicOr AtomicXor ReadPipe WritePipe ReserveReadPipePackets ReserveWritePipePackets
    EnqueueMarker GetKernelWorkGroupSize GetKernelPreferredWorkGroupSizeMultiple GetKernelMaxNumSubgroups
    SubgroupImageMediaBlockReadINTEL AtomicFMinEXT AtomicFMaxEXT AtomicFAddEXT`,
  id: `EmitStreamVertex EndStreamPrimitive Branch ReturnValue RetainEvent ReleaseEvent AssumeTrueKHR
    RestoreMemoryINTEL`,
  'id id id': `ControlBarrier GroupWaitEvents CaptureEventProfilingInfo AtomicFlagClear MemoryNamedBarrier
    SubgroupImageBlockWriteINTEL ControlBarrierArriveINTEL ControlBarrierWaitINTEL`,
  'id id': 'MemoryBarrier SetUserEventStatus SubgroupBlockWriteINTEL',
  'id id id id': 'AtomicStore CommitReadPipe CommitWritePipe',
  'type result id id id id id id': `AtomicCompareExchange AtomicCompareExchangeWeak GroupAsyncCopy ReservedReadPipe
    ReservedWritePipe`,
  'id id LoopControl': 'LoopMerge',
  'id SelectionControl': 'SelectionMerge',
  'id id id word*': 'BranchConditional',
  'id id case*': 'Switch',
  'id word': 'LifetimeStart LifetimeStop',
  'type result id GroupOperation id': `GroupIAdd GroupFAdd GroupFMin GroupUMin GroupSMin GroupFMax GroupUMax
    GroupSMax GroupNonUniformBallotBitCount GroupIMulKHR GroupFMulKHR GroupBitwiseAndKHR GroupBitwiseOrKHR
    GroupBitwiseXorKHR GroupLogicalAndKHR GroupLogicalOrKHR GroupLogicalXorKHR`,
  'type result id id id id id': `GroupReserveReadPipePackets GroupReserveWritePipePackets
    GetKernelNDrangeSubGroupCount GetKernelNDrangeMaxSubGroupSize GetKernelLocalSizeForSubgroupCount`,
  'id id id id id': 'GroupCommitReadPipe GroupCommitWritePipe SubgroupImageMediaBlockWriteINTEL',
  'type result id id id id id id id id id id id*': 'EnqueueKernel',
  'type result word word word': 'ConstantPipeStorage',
  'type result id GroupOperation id id?': `GroupNonUniformIAdd GroupNonUniformFAdd GroupNonUniformIMul
    GroupNonUniformFMul GroupNonUniformSMin GroupNonUniformUMin GroupNonUniformFMin GroupNonUniformSMax
    GroupNonUniformUMax GroupNonUniformFMax GroupNonUniformBitwiseAnd GroupNonUniformBitwiseOr
    GroupNonUniformBitwiseXor GroupNonUniformLogicalAnd GroupNonUniformLogicalOr GroupNonUniformLogicalXor`,
  'type result id id id id?': 'GroupNonUniformRotateKHR',
  'type result id id PackedVectorFormat?': 'SDot UDot SUDot',
  'type result id id id PackedVectorFormat?': 'SDotAccSat UDotAccSat SUDotAccSat',
  'type result id id id id MatrixMultiplyAccumulateOperands?': 'SubgroupMatrixMultiplyAccumulateINTEL',
  'type result string': 'AsmTargetINTEL',
  'type result id id string string': 'AsmINTEL',
  'word*': 'LoopControlINTEL',
  'result id?': 'AliasDomainDeclINTEL',
  'result id id?': 'AliasScopeDeclINTEL',
  'id*': 'TypeStructContinuedINTEL ConstantCompositeContinuedINTEL SpecConstantCompositeContinuedINTEL',
};

export const OPENCL_STD_LAYOUTS: Layouts = {
  id: `acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erfc erf exp exp2 exp10
    expm1 fabs floor ilogb lgamma log log2 log10 log1p logb nan rint round rsqrt sin sinh sinpi sqrt tan tanh tanpi
    tgamma trunc half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt
    half_sin half_sqrt half_tan native_cos native_exp native_exp2 native_exp10 native_log native_log2 native_log10
    native_recip native_rsqrt native_sin native_sqrt native_tan s_abs clz ctz popcount u_abs degrees radians sign
    length normalize fast_length fast_normalize`,
  'id id': `atan2 atan2pi copysign fdim fmax fmin fmod fract frexp hypot ldexp lgamma_r maxmag minmag modf nextafter
    pow pown powr remainder rootn sincos half_divide half_powr native_divide native_powr s_abs_diff s_add_sat
    u_add_sat s_hadd u_hadd s_rhadd u_rhadd s_max u_max s_min u_min s_mul_hi rotate s_sub_sat u_sub_sat u_upsample
    s_upsample s_mul24 u_mul24 u_abs_diff u_mul_hi fmax_common fmin_common step cross distance fast_distance
    vload_half shuffle prefetch`,
  'id id id': `fma mad remquo s_clamp u_clamp s_mad_hi u_mad_sat s_mad_sat s_mad24 u_mad24 u_mad_hi fclamp mix
    smoothstep bitselect select vstoren vstore_half vstore_halfn vstorea_halfn shuffle2`,
  'id id word': 'vloadn vload_halfn vloada_halfn',
  'id id id FPRoundingMode': 'vstore_half_r vstore_halfn_r vstorea_halfn_r',
  'id id*': 'printf',
};

/** The operands that follow an enumerant. */
export const PARAMETER_LAYOUTS: Readonly<Record<string, Layouts>> = {
  ImageOperands: {
    id: 'Bias Lod ConstOffset Offset ConstOffsets Sample MinLod MakeTexelAvailable MakeTexelVisible Offsets',
    'id id': 'Grad',
  },
  LoopControl: {
    word: `DependencyLength MinIterations MaxIterations IterationMultiple PeelCount PartialCount
    InitiationIntervalINTEL MaxConcurrencyINTEL DependencyArrayINTEL PipelineEnableINTEL LoopCoalesceINTEL
    MaxInterleavingINTEL SpeculatedIterationsINTEL LoopCountINTEL MaxReinvocationDelayINTEL`,
  },
  MemoryAccess: {
    word: 'Aligned',
    id: 'MakePointerAvailable MakePointerVisible AliasScopeINTELMask NoAliasINTELMask',
  },
  ExecutionMode: {
    word: `Invocations OutputVertices VecTypeHint SubgroupSize SubgroupsPerWorkgroup DenormPreserve
    DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE RoundingModeRTZ OutputPrimitivesEXT
    SharedLocalMemorySizeINTEL RoundingModeRTPINTEL RoundingModeRTNINTEL FloatingPointModeALTINTEL
    FloatingPointModeIEEEINTEL MaxWorkDimINTEL NumSIMDWorkitemsINTEL SchedulerTargetFmaxMhzINTEL
    StreamingInterfaceINTEL NamedBarrierCountINTEL`,
    'word word word': 'LocalSize LocalSizeHint MaxWorkgroupSizeINTEL',
    id: 'SubgroupsPerWorkgroupId',
    'id id id': 'LocalSizeId LocalSizeHintId',
  },
  Decoration: {
    word: `SpecId ArrayStride MatrixStride Stream Location Component Index Binding DescriptorSet Offset XfbBuffer
    XfbStride InputAttachmentIndex Alignment MaxByteOffset SIMTCallINTEL FuncParamIOKindINTEL
    GlobalVariableOffsetINTEL NumbanksINTEL BankwidthINTEL MaxPrivateCopiesINTEL MaxReplicatesINTEL
    ForcePow2DepthINTEL CacheSizeINTEL PrefetchINTEL InitiationIntervalINTEL MaxConcurrencyINTEL
    PipelineEnableINTEL BufferLocationINTEL IOPipeStorageINTEL`,
    BuiltIn: 'BuiltIn',
    id: 'UniformId AlignmentId MaxByteOffsetId CounterBuffer AliasScopeINTEL NoAliasINTEL',
    FunctionParameterAttribute: 'FuncParamAttr',
    FPRoundingMode: 'FPRoundingMode',
    FPFastMathMode: 'FPFastMathMode',
    'string LinkageType': 'LinkageAttributes',
    string: 'ClobberINTEL UserSemantic UserTypeGOOGLE MemoryINTEL',
    'word FPRoundingMode': 'FunctionRoundingModeINTEL',
    'word FPDenormMode': 'FunctionDenormModeINTEL',
    'string string': 'MergeINTEL',
    'word*': 'BankBitsINTEL',
    'word word': 'MathOpDSPModeINTEL',
    'word FPOperationMode': 'FunctionFloatingPointModeINTEL',
  },
};

/** Enumerations whose values combine as bits. */
export const MASK_KINDS: readonly string[] = [
  'ImageOperands',
  'FPFastMathMode',
  'SelectionControl',
  'LoopControl',
  'FunctionControl',
  'MemorySemantics',
  'MemoryAccess',
  'MatrixMultiplyAccumulateOperands',
];
