# ruff: noqa: E501
"""What each `use` template sets.

`A..B` means from release A, and before release B. A template with no rows exists, and its effect is unknown.
"""

TEMPLATES = r"""
FEATURE:ADSTASH 8.9..
  ADSTASH_SCHEDD_HISTORY=True
  [25.11..] DAEMON_LIST=$(DAEMON_LIST) ADSTASH
  [..25.11] DAEMON_LIST=$(DAEMON_LIST),ADSTASH
FEATURE:AssignAccountingGroup
  if ! $(1?)
  error : it needs more arguments
  endif
  use FEATURE:ScheddUsermapFile(AssignAccountingGroup, $(1))
  JOB_TRANSFORM_NAMES=$(JOB_TRANSFORM_NAMES) AssignAccountingGroup
  [9.4..] JOB_TRANSFORM_AssignAccountingGroup @=end
  [9.4..] COPY Owner = AcctGroupUser
  [9.4..] COPY AcctGroup = RequestedAcctGroup
  [9.4..] EVALSET AcctGroup = usermap("AssignAccountingGroup",AcctGroupUser,AcctGroup)
  [9.4..] EVALSET AccountingGroup = join(".",AcctGroup,AcctGroupUser)
  [9.4..] @end
  [..9.4] JOB_TRANSFORM_AssignAccountingGroup=[ copy_Owner="AcctGroupUser"; copy_AcctGroup="RequestedAcctGroup"; eval_set_AcctGroup=usermap("AssignAccountingGroup",AcctGroupUser,AcctGroup); eval_set_AccountingGroup=join(".",usermap("AssignAccountingGroup",AcctGroupUser,AcctGroup),AcctGroupUser); ]
  IMMUTABLE_JOB_ATTRS=$(IMMUTABLE_JOB_ATTRS) AcctGroup AcctGroupUser AccountingGroup
  [9.0..] if $(2:True)
  [9.0..] SUBMIT_REQUIREMENT_NAMES=$(SUBMIT_REQUIREMENT_NAMES) CheckRequestedGroup
  [9.0..] SUBMIT_REQUIREMENT_CheckRequestedGroup=RequestedAcctGroup is undefined || RequestedAcctGroup == AcctGroup
  [9.0..] SUBMIT_REQUIREMENT_CheckRequestedGroup_REASON=strcat("Permission denied setting accounting_group to ", RequestedAcctGroup)
  [9.0..] endif
  SUBMIT_REQUIREMENT_NAMES=$(SUBMIT_REQUIREMENT_NAMES) AssignAccountingGroup
  SUBMIT_REQUIREMENT_AssignAccountingGroup=AcctGroup isnt undefined && AccountingGroup isnt undefined
  [8.9..] SUBMIT_REQUIREMENT_AssignAccountingGroup_REASON=strcat("Submit requirement AssignAccountingGroup not met - Could not map '", Owner, "' to an accounting group ", RequestedAcctGroup)
  [..8.9] SUBMIT_REQUIREMENT_AssignAccountingGroup_REASON=strcat("Submit requirement AssignAccountingGroup not met - Could not map '", Owner, "' to an accounting group", RequestedAcctGroup)
FEATURE:AssignAnnex 9.8..10.9
FEATURE:AssignProjectName 25.11..
FEATURE:ChildCollector
  COLLECTOR$(1)=$(COLLECTOR)
  if $(2?)
  COLLECTOR$(1)_ARGS=-p $(2)
  else
  COLLECTOR$(1)_ARGS=-sock collector$(1)
  endif
  COLLECTOR$(1).COLLECTOR_NAME=Collector$(1)
  COLLECTOR$(1).CONDOR_VIEW_HOST=$(TOP_COLLECTOR_HOST)
  COLLECTOR$(1).CCB_RECONNECT_FILE=$(SPOOL)/Collector$(1).ccb_reconnect
  DAEMON_LIST=$(DAEMON_LIST) COLLECTOR$(1)
  TOP_COLLECTOR_HOST=$(COLLECTOR_HOST)
FEATURE:CommonCloudAttributesAWS 9.4..
  use FEATURE:StartdCronOneShot(cloud, $(LIBEXEC)/common-cloud-attributes-aws.py, $(0))
  STARTD_CRON_cloud_PREFIX=Cloud
FEATURE:CommonCloudAttributesGoogle 9.4..
  use FEATURE:StartdCronOneShot(cloud, $(LIBEXEC)/common-cloud-attributes-google.py, $(0))
  STARTD_CRON_cloud_PREFIX=Cloud
FEATURE:ContinuousCronHook
  if ! $(3?)
  error : it needs more arguments
  endif
  $(1)_JOBLIST=$($(1)_JOBLIST) $(2)
  $(1)_$(2)_MODE=WaitForExit
  $(1)_$(2)_PERIOD=0
  $(1)_$(2)_EXECUTABLE=$(3)
  if $(4?)
  $(1)_$(2)_ARGS=$(4)
  endif
FEATURE:DefaultCheckpointDestination 24.1..
FEATURE:GANGLIA 23.1..
  [25.11..] DAEMON_LIST=$(DAEMON_LIST) GANGLIAD
  [..25.11] DAEMON_LIST=$(DAEMON_LIST),GANGLIAD
FEATURE:GPUs
  [8.9..] MACHINE_RESOURCE_INVENTORY_GPUs=$(LIBEXEC)/condor_gpu_discovery $(1) -properties $(GPU_DISCOVERY_EXTRA)
  [8.9..] ENVIRONMENT_FOR_AssignedGPUs=GPU_DEVICE_ORDINAL=/(CUDA|OCL)//  CUDA_VISIBLE_DEVICES=/CUDA//
  [..8.9] MACHINE_RESOURCE_INVENTORY_GPUs=$(LIBEXEC)/condor_gpu_discovery -properties $(GPU_DISCOVERY_EXTRA)
  [..8.9] ENVIRONMENT_FOR_AssignedGPUs=GPU_DEVICE_ORDINAL=/(CUDA|OCL)//  CUDA_VISIBLE_DEVICES
  ENVIRONMENT_VALUE_FOR_UnAssignedGPUs=10000
  use FEATURE:GPUsMonitor
FEATURE:GPUsMonitor
  [9.4..] use FEATURE:Monitor( GPUs, WaitForExit, 300, $(GPU_MONITOR), SUM:GPUs, PEAK:GPUsMemory )
  [23.7..] STARTD_CRON_GPUs_MONITOR_CONDITION=TotalGPUs > 0 && OpSys =!= "WINDOWS"
  [9.4..23.7] STARTD_CRON_GPUs_MONITOR_CONDITION=TotalGPUs > 0
  [..9.4] use FEATURE:Monitor( GPUs, WaitForExit, 1, $(GPU_MONITOR), SUM:GPUs, PEAK:GPUsMemory )
  [8.9..] STARTD_JOB_ATTRS=$(STARTD_JOB_ATTRS) GPUsUsage GPUsMemoryUsage
FEATURE:HPC_ANNEX 10.9..
FEATURE:JobsHaveInstanceIDs 9.4..
  SYSTEM_JOB_MACHINE_ATTRS=$(SYSTEM_JOB_MACHINE_ATTRS) CloudInstanceID
FEATURE:KRB 8.9..
  SEC_CREDENTIAL_DIRECTORY_KRB=/var/lib/condor/krb_credentials
  [25.11..] DAEMON_LIST=$(DAEMON_LIST) CREDMON_KRB
  [..25.11] DAEMON_LIST=$(DAEMON_LIST),CREDMON_KRB
  SEC_CREDENTIAL_PRODUCER=$(LIBEXEC)/cred_producer_krb
  SEC_CREDENTIAL_MONITOR_KRB_LOG=$(LOG)/CredMonKrbLog
  AUTO_INCLUDE_CREDD_IN_DAEMON_LIST=True
  USE_KEYRING_SESSIONS=True
FEATURE:LIBRARIAN 25.11..
FEATURE:Monitor
  if ! $(5?)
  error : it needs more arguments
  endif
  STARTD_CRON_JOBLIST=$(STARTD_CRON_JOBLIST) $(1)_MONITOR
  STARTD_CRON_$(1)_MONITOR_MODE=$(2)
  STARTD_CRON_$(1)_MONITOR_PERIOD=$(3)
  STARTD_CRON_$(1)_MONITOR_EXECUTABLE=$(4)
  STARTD_CRON_$(1)_MONITOR_METRICS=$(5+)
FEATURE:OAUTH 8.9..
  SEC_CREDENTIAL_DIRECTORY_OAUTH=/var/lib/condor/oauth_credentials
  CREDMON_OAUTH_LOG=$(LOG)/CredMonOAuthLog
  [25.11..] DAEMON_LIST=$(DAEMON_LIST) CREDMON_OAUTH
  [..25.11] DAEMON_LIST=$(DAEMON_LIST),CREDMON_OAUTH
  AUTO_INCLUDE_CREDD_IN_DAEMON_LIST=True
  TRUST_CREDENTIAL_DIRECTORY=True
FEATURE:OneShotCronHook
  if ! $(3?)
  error : it needs more arguments
  endif
  $(1)_JOBLIST=$($(1)_JOBLIST) $(2)
  $(1)_$(2)_MODE=OneShot
  $(1)_$(2)_KILL=true
  $(1)_$(2)_RECONFIG_RERUN=true
  $(1)_$(2)_EXECUTABLE=$(3)
  if $(4?)
  $(1)_$(2)_ARGS=$(4)
  endif
FEATURE:PartitionableSlot
  NUM_SLOTS_TYPE_$(1:1)=1
  SLOT_TYPE_$(1:1)_PARTITIONABLE=true
  SLOT_TYPE_$(1:1)=$(2+:100%)
FEATURE:PelicanCache 23.8..
  PELICANCACHE=/usr/bin/pelican
  DAEMON_LIST=$(DAEMON_LIST) PELICANCACHE
  PELICANCACHE_LOG=$(LOG)/PelicanCacheLog
  PELICANCACHE_SIZE=$(1:256GB)
  PELICANCACHE_RUNLOCATION=$(2:$(LOCAL_DIR)/localcache)
  PELICANCACHE_FEDERATION=$(3:osg-htc.org)
  PELICANCACHE_HIGHWATERMARKPERCENTAGE=95
  PELICANCACHE_LOWWATERMARKPERCENTAGE=85
  [24.7..] PELICANCACHE_ARGS=serve -d --module localcache -L $(PELICANCACHE_LOG) -f $(PELICANCACHE_FEDERATION)
  [..24.7] PELICANCACHE_ARGS=serve -d --module localcache -l $(PELICANCACHE_LOG) -f $(PELICANCACHE_FEDERATION)
  PELICANCACHE_ENVIRONMENT @=end
  PELICAN_SERVER_ENABLEUI=false
  PELICAN_LOCALCACHE_SIZE=$(PELICANCACHE_SIZE)
  PELICAN_LOCALCACHE_RUNLOCATION=$(PELICANCACHE_RUNLOCATION)
  PELICAN_LOCALCACHE_HIGHWATERMARKPERCENTAGE=$(PELICANCACHE_HIGHWATERMARKPERCENTAGE)
  PELICAN_LOCALCACHE_LOWWATERMARKPERCENTAGE=$(PELICANCACHE_LOWWATERMARKPERCENTAGE)
  @end
  STARTD_ENVIRONMENT=;NEAREST_CACHE=unix:/$(PELICANCACHE_RUNLOCATION)/cache.sock;$(STARTD_ENVIRONMENT)
FEATURE:PelicanRetryPolicy 25.6..
  PelicanRetry_MaxRetries=4
  PelicanRetry_MinimumDelay=300
  PelicanRetry_RandomDelay=300
  pelican_error_subcode_retriable=2816
  pelican_error_subcode_stopped=1280
  PelicanRetryCondition=((VacateReasonCode == 12 || VacateReasonCode == 13) && ((VacateReasonSubCode == $(pelican_error_subcode_retriable)) || (VacateReasonSubCode == $(pelican_error_subcode_stopped)))) ?: false
  JOB_TRANSFORM_NAMES=$(JOB_TRANSFORM_NAMES) PelicanRetry
  JOB_TRANSFORM_PelicanRetry @=jt
  REQUIREMENTS (stringListIMember("pelican",WantTransferPluginMethods) || stringListIMember("osdf",WantTransferPluginMethods) || stringListIMember("stash",WantTransferPluginMethods)) && isUndefined(PelicanRetryEnabled)
  EVALMACRO retry_delay = $(PelicanRetry_MinimumDelay) + random($(PelicanRetry_RandomDelay))
  SET PelicanRetryEnabled true
  SET PelicanRetryDelay $(retry_delay)
  @jt
  SYSTEM_ON_VACATE_COOL_DOWN=((PelicanRetryEnabled?:false) && $(PelicanRetryCondition) && ((NumJobCoolDowns?:0) < $(PelicanRetry_MaxRetries)) ? PelicanRetryDelay : ($(SYSTEM_ON_VACATE_COOL_DOWN:0)))
FEATURE:PeriodicCronHook
  if ! $(4?)
  error : it needs more arguments
  endif
  $(1)_JOBLIST=$($(1)_JOBLIST) $(2)
  $(1)_$(2)_MODE=Periodic
  $(1)_$(2)_PERIOD=$(3)
  $(1)_$(2)_EXECUTABLE=$(4)
  if $(5?)
  $(1)_$(2)_ARGS=$(5)
  endif
FEATURE:POLICY_EXPR_FRAGMENTS 10.4..
  PolicyExprFragments=1
  KeyboardBusy=(KeyboardIdle < $(MINUTE))
  ConsoleBusy=(ConsoleIdle  < $(MINUTE))
  KeyboardNotBusy=($(KeyboardBusy) == False)
  JustCPU=($(CPUBusy) && ($(KeyboardBusy) == False))
  MachineBusy=($(CPUBusy) || $(KeyboardBusy))
  NonCondorLoadAvg=(LoadAvg - CondorLoadAvg)
  CpuIdle=($(NonCondorLoadAvg) <= $(BackgroundLoad))
  CpuBusy=($(NonCondorLoadAvg) >= $(HighLoad))
  ActivationTimer=ifThenElse(JobStart =!= UNDEFINED, (time() - JobStart), 0)
  LastCkpt=(time() - LastPeriodicCheckpoint)
FEATURE:POLICY_HOURS_TO_START 24.2..
  WorkdayBeginHour=$(1:8)
  WorkdayEndHour=$(2:12+5)
  WorkdayBeginMinuteStartJobs=($(WorkdayBeginHour))*60 - 29.5
  WorkdayBeginMinuteStopJobs=($(WorkdayBeginHour))*60 - 9.5
  WorkdayEndMinute=($(WorkdayEndHour))*60 + 0.5
  RunJobsHours=ClockMin < $INT(WorkdayBeginMinuteStartJobs) || ClockMin > $INT(WorkdayEndMinute)
  NoJobsHours=ClockMin > $INT(WorkdayBeginMinuteStopJobs) && ClockMin < $INT(WorkdayEndMinute)
  if $(3?)
  WorkweekFirstDay=$(3:1)
  WorkweekLastDay=$(4:5)
  IsWeekend=ClockDay < $INT(WorkweekFirstDay) || ClockDay > $INT(WorkWeekLastDay)
  IsWorkday=ClockDay >= $INT(WorkweekFirstDay) && ClockDay <= $INT(WorkWeekLastDay)
  RunJobsHours=$(IsWeekend) || $(RunJobsHours)
  NoJobsHours=$(IsWorkday) && $(NoJobsHours)
  endif
  RunJobsHours=($(RunJobsHours))
  NoJobsHours=($(NoJobsHours))
FEATURE:REMOTE_CONFIG
  ENABLE_PERSISTENT_CONFIG=True
  PERSISTENT_CONFIG_DIR=$(SPOOL)
  use FEATURE:REMOTE_RUNTIME_CONFIG($(0))
FEATURE:REMOTE_RUNTIME_CONFIG
  ENABLE_RUNTIME_CONFIG=True
  ALLOW_CONFIG=$(ALLOW_ADMINISTRATOR)
  if $(0#)
  SETTABLE_ATTRS_CONFIG=$(SETTABLE_ATTRS_CONFIG) $(0)
  endif
FEATURE:ScheddCronContinuous
  use FEATURE:ContinuousCronHook(SCHEDD_CRON, $(0))
FEATURE:ScheddCronOneShot
  use FEATURE:OneShotCronHook(SCHEDD_CRON, $(0))
FEATURE:ScheddCronPeriodic
  use FEATURE:PeriodicCronHook(SCHEDD_CRON, $(0))
FEATURE:ScheddUsermapFile
  if ! $(2?)
  error : it needs more arguments
  endif
  SCHEDD_CLASSAD_USER_MAP_NAMES=$(SCHEDD_CLASSAD_USER_MAP_NAMES) $(1)
  CLASSAD_USER_MAPFILE_$(1)=$(2)
FEATURE:SetJobAttrFromUsermap
  if ! $(3?)
  error : it needs more arguments
  endif
  if $(4?)
  use FEATURE:ScheddUsermapFile($(3), $(4))
  endif
  [25.11..] JOB_TRANSFORM_NAMES += Set$(1)
  [25.11..] JOB_TRANSFORM_Set$(1)=EVALSET $(1) usermap("$(3)",$(2),$(1))
  [25.11..] SUBMIT_REQUIREMENT_NAMES += Require$(1)
  [..25.11] JOB_TRANSFORM_NAMES=$(JOB_TRANSFORM_NAMES) Set$(1)
  [..25.11] JOB_TRANSFORM_Set$(1)=[ eval_set_$(1)=usermap("$(3)",$(2),$(1)); ]
  [..25.11] SUBMIT_REQUIREMENT_NAMES=$(SUBMIT_REQUIREMENT_NAMES) Require$(1)
  SUBMIT_REQUIREMENT_Require$(1)=$(1) isnt undefined
  SUBMIT_REQUIREMENT_Require$(1)_REASON=strcat("Submit requirement Require$(1) not met - Could not map '", $(2)?:"undefined", "' to a $(1)")
FEATURE:StartdCronContinuous
  use FEATURE:ContinuousCronHook(STARTD_CRON, $(0))
FEATURE:StartdCronOneShot
  use FEATURE:OneShotCronHook(STARTD_CRON, $(0))
FEATURE:StartdCronPeriodic
  use FEATURE:PeriodicCronHook(STARTD_CRON, $(0))
FEATURE:StaticSlots 23.0..
  NUM_SLOTS_TYPE_$(1:1)=$(2:$(NUM_CPUS))
  SLOT_TYPE_$(1:1)_PARTITIONABLE=false
  SLOT_TYPE_$(1:1)=$(3+:1/$(NUM_SLOTS_TYPE_$(1:1)))
  SLOT_TYPE_$(1:1)=$(3+)
FEATURE:TESTINGMODE_POLICY_VALUES
  TESTINGMODE_WANT_SUSPEND=False
  TESTINGMODE_WANT_VACATE=True
  TESTINGMODE_START=True
  TESTINGMODE_SUSPEND=False
  TESTINGMODE_CONTINUE=True
  TESTINGMODE_PREEMPT=False
  TESTINGMODE_KILL=False
  TESTINGMODE_PERIODIC_CHECKPOINT=False
  TESTINGMODE_PREEMPTION_REQUIREMENTS=False
  TESTINGMODE_PREEMPTION_RANK=0
  TESTINGMODE_CLAIM_WORKLIFE=1200
FEATURE:UWCS_DESKTOP_POLICY_VALUES
  [10.4..] if ! defined PolicyExprFragments
  [10.4..] use FEATURE:POLICY_EXPR_FRAGMENTS
  [10.4..] endif
  [10.4..] STARTD_LATCH_EXPRS=$(STARTD_LATCH_EXPRS) CpuBusy
  [10.4..] CpuBusyTimer=IfThenElse(CpuBusyValue is 1, time() - CpuBusyTime, 0)
  UWCS_WANT_SUSPEND=( $(SmallJob) || $(KeyboardNotBusy) || $(IsVanilla) ) && ( $(SUSPEND) )
  UWCS_WANT_VACATE=( $(ActivationTimer) > 10 * $(MINUTE) || $(IsVanilla) )
  UWCS_START=( (KeyboardIdle > $(StartIdleTime)) && ( $(CPUIdle) || (State != "Unclaimed" && State != "Owner")) )
  [10.4..] UWCS_SUSPEND=( $(KeyboardBusy) || ( ($(CpuBusyTimer) > 2 * $(MINUTE)) && $(ActivationTimer) > 90 ) )
  [..10.4] UWCS_SUSPEND=( $(KeyboardBusy) || ( (CpuBusyTime > 2 * $(MINUTE)) && $(ActivationTimer) > 90 ) )
  UWCS_CONTINUE=( $(CPUIdle) && ($(ActivityTimer) > 10) && (KeyboardIdle > $(ContinueIdleTime)) )
  UWCS_PREEMPT=( ((Activity == "Suspended") && ($(ActivityTimer) > $(MaxSuspendTime))) || (SUSPEND && (WANT_SUSPEND == False)) )
  UWCS_MaxJobRetirementTime=0
  UWCS_KILL=false
  UWCS_PERIODIC_CHECKPOINT=$(LastCkpt) > (3 * $(HOUR) + $RANDOM_INTEGER(-30,30,1) * $(MINUTE) )
  UWCS_NEGOTIATOR_PRE_JOB_RANK=(10000000 * My.Rank) + (1000000 * (RemoteOwner =?= UNDEFINED)) - (100000 * Cpus) - Memory
  UWCS_NEGOTIATOR_POST_JOB_RANK=(RemoteOwner =?= UNDEFINED) * (ifthenElse(isUndefined(KFlops), 1000, Kflops) - SlotID - 1.0e10*(Offline=?=True))
  UWCS_PREEMPTION_REQUIREMENTS=((SubmitterGroup =?= RemoteGroup) && ($(StateTimer) > (1 * $(HOUR))) && (RemoteUserPrio > TARGET.SubmitterUserPrio * 1.2)) || (MY.NiceUser == True)
  UWCS_PREEMPTION_RANK=(RemoteUserPrio * 1000000) - ifThenElse(isUndefined(TotalJobRuntime), 0, TotalJobRuntime)
FEATURE:VMWARE ..9.12
POLICY:ALWAYS_RUN_JOBS
  WANT_SUSPEND=False
  WANT_VACATE=True
  SUSPEND=False
  CONTINUE=True
  PREEMPT=False
  START=True
  KILL=False
  PREEMPTION_REQUIREMENTS=False
  NEGOTIATOR_CONSIDER_PREEMPTION=False
  MaxJobRetirementTime=2147483647
  CLAIM_WORKLIFE=1200
POLICY:DESKTOP
  [10.4..] if ! defined PolicyExprFragments
  [10.4..] use FEATURE:POLICY_EXPR_FRAGMENTS
  [10.4..] endif
  [10.4..] STARTD_LATCH_EXPRS=$(STARTD_LATCH_EXPRS) CpuBusy
  [10.4..] CpuBusyTimer=IfThenElse(CpuBusyValue is 1, time() - CpuBusyTime, 0)
  WANT_SUSPEND=($(SmallJob) || $(KeyboardNotBusy) || $(IsVanilla) ) && ( $(SUSPEND))
  WANT_VACATE=$(ActivationTimer) > 600 || $(IsVanilla)
  [10.4..] SUSPEND=($(KeyboardBusy) || ( ($(CpuBusyTimer) > 120) && $(ActivationTimer) > 90))
  [..10.4] SUSPEND=($(KeyboardBusy) || ( (CpuBusyTime > 120) && $(ActivationTimer) > 90))
  CONTINUE=($(CPUIdle) && ($(ActivityTimer) > 10) && (KeyboardIdle > $(ContinueIdleTime)))
  PREEMPT=(((Activity == "Suspended") && ($(ActivityTimer) > $(MaxSuspendTime))) || (SUSPEND && (WANT_SUSPEND == False)))
  START=((KeyboardIdle > $(StartIdleTime)) && ( $(CPUIdle) || (State != "Unclaimed" && State != "Owner")) )
  KILL=False
  MaxJobRetirementTime=0
  CLAIM_WORKLIFE=
  [23.6..] SLOTS_CONNECTED_TO_KEYBOARD=1000000
  [23.6..] SLOTS_CONNECTED_TO_CONSOLE=1000000
  [23.4..23.6] SLOTS_CONNECTED_TO_KEYBOARD=1024*1024
  [23.4..23.6] SLOTS_CONNECTED_TO_CONSOLE=1024*1024
  [..23.4] SLOTS_CONNECTED_TO_KEYBOARD=$(NUM_CPUS)
  [10.4..23.4] SLOTS_CONNECTED_TO_CONSOLE=$(NUM_CPUS)
  IS_OWNER=(START =?= False)
POLICY:DESKTOP_HOURS 24.2..
  use FEATURE:POLICY_HOURS_TO_START($(1+))
  NonCondorLoadAvg=(LoadAvg - CondorLoadAvg)
  CpuBusy=($(NonCondorLoadAvg) >= $(HighLoad))
  STARTD_LATCH_EXPRS=$(STARTD_LATCH_EXPRS) CpuBusy
  CpuBusyTimer=(CpuBusyValue * (time() - CpuBusyTime))
  PREEMPT=$(NoJobsHours)
  START=$(RunJobsHours)
  WANT_SUSPEND=False
  WANT_VACATE=True
  SUSPEND=False
  CONTINUE=True
  KILL=False
  MaxJobRetirementTime=0
  CLAIM_WORKLIFE=
  SLOTS_CONNECTED_TO_KEYBOARD=1000000
  SLOTS_CONNECTED_TO_CONSOLE=1000000
  IS_OWNER=(START =?= False)
POLICY:DESKTOP_IDLE 24.2..
  if $(1?)
  use FEATURE:POLICY_HOURS_TO_START($(1+))
  endif
  NonCondorLoadAvg=(LoadAvg - CondorLoadAvg)
  CpuBusy=($(NonCondorLoadAvg) >= $(HighLoad))
  CpuIdle=($(NonCondorLoadAvg) <= $(BackgroundLoad))
  STARTD_LATCH_EXPRS=$(STARTD_LATCH_EXPRS) CpuBusy
  CpuBusyTimer=(CpuBusyValue * (time() - CpuBusyTime))
  PreemptKeyboardIdleTime=60
  PreemptCpuBusyTime=120
  PREEMPT=(KeyboardIdle < $(PreemptKeyboardIdleTime)) || ($(CpuBusyTimer) > $(PreemptCpuBusyTime))
  if defined NoJobsHours
  PREEMPT=($(PREEMPT)) && ($(NoJobsHours))
  endif
  START=(KeyboardIdle > $(StartIdleTime)) && $(CPUIdle)
  if defined RunJobsHours
  START=($(START)) || ($(RunJobsHours))
  endif
  WANT_SUSPEND=False
  WANT_VACATE=True
  SUSPEND=False
  CONTINUE=True
  KILL=False
  MaxJobRetirementTime=0
  CLAIM_WORKLIFE=
  SLOTS_CONNECTED_TO_KEYBOARD=1000000
  SLOTS_CONNECTED_TO_CONSOLE=1000000
  IS_OWNER=(START =?= False)
POLICY:HOLD_IF_CPUS_EXCEEDED
  use POLICY:STARTD_PUBLISH_CpusUsage
  CPU_EXCEEDED=(CpusUsage > Cpus + 0.8)
  HOLD_REASON_CPU_EXCEEDED=CPU usage exceeded request_cpus
  use POLICY:WANT_HOLD_IF( CPU_EXCEEDED, $(HOLD_SUBCODE_CPU_EXCEEDED:101), $(HOLD_REASON_CPU_EXCEEDED) )
POLICY:HOLD_IF_DISK_EXCEEDED 9.12..
  DISK_EXCEEDED=(JobUniverse != 13 && DiskUsage =!= UNDEFINED && DiskUsage > Disk)
  HOLD_REASON_DISK_EXCEEDED=disk usage exceeded allocated disk
  use POLICY:WANT_HOLD_IF( DISK_EXCEEDED, $(HOLD_SUBCODE_DISK_EXCEEDED:104), $(HOLD_REASON_DISK_EXCEEDED) )
POLICY:HOLD_IF_MEMORY_EXCEEDED
  MEMORY_EXCEEDED=(JobUniverse != 13 && MemoryUsage =!= UNDEFINED && MemoryUsage > Memory)
  HOLD_REASON_MEMORY_EXCEEDED=memory usage exceeded request_memory
  use POLICY:WANT_HOLD_IF( MEMORY_EXCEEDED, $(HOLD_SUBCODE_MEMORY_EXCEEDED:102), $(HOLD_REASON_MEMORY_EXCEEDED) )
POLICY:HOLD_IF_RUNTIME_EXCEEDS
  MAX_JOB_RUNTIME=$(1:24*3600)
  HOLD_REASON_RUNTIME_EXCEEDS=runtime exceeded maximum ($(MAX_JOB_RUNTIME) seconds)
  HOLD_RUNTIME_EXCEEDS=(JobState == "Running") && ((time() - JobCurrentStartDate) > $(MAX_JOB_RUNTIME))
  use POLICY:WANT_HOLD_IF( HOLD_RUNTIME_EXCEEDS, $(HOLD_SUBCODE_RUNTIME_EXCEEDS:103), $(HOLD_REASON_RUNTIME_EXCEEDS) )
POLICY:LIMIT_JOB_RUNTIMES
  MAX_JOB_RUNTIME=$(1:24*3600)
  MaxJobRetirementTime=$(MAX_JOB_RUNTIME)+120
  PREEMPT=(Activity == "Busy") && ((time() - EnteredCurrentActivity) > $(MAX_JOB_RUNTIME))
POLICY:OnlyRegisteredCheckpointDestinations 23.1..
  TOOL_CLASSAD_USER_MAP_NAMES=$(TOOL_CLASSAD_USER_MAP_NAMES) checkpoint_destination_map
  SCHEDD_CLASSAD_USER_MAP_NAMES=$(SCHEDD_CLASSAD_USER_MAP_NAMES) checkpoint_destination_map
  CLASSAD_USER_MAPFILE_checkpoint_destination_map=$(CHECKPOINT_DESTINATION_MAPFILE)
  CLASSAD_USER_MAP_PREFIX_checkpoint_destination_map=TRUE
  JOB_TRANSFORM_NAMES=$(JOB_TRANSFORM_NAMES) ValidateCheckpointDestination
  JOB_TRANSFORM_ValidateCheckpointDestination @=end
  EVALSET CheckpointDestinationValid = ifthenelse(undefined =?= userMap("checkpoint_destination_map", CheckpointDestination), undefined, True)
  @end
  IMMUTABLE_JOB_ATTRS=$(IMMUTABLE_JOB_ATTRS) CheckpointDestinationValid
  SUBMIT_REQUIREMENT_NAMES=$(SUBMIT_REQUIREMENT_NAMES) RejectInvalidCheckpointDestination
  SUBMIT_REQUIREMENT_RejectInvalidCheckpointDestination=CheckpointDestination =?= undefined || CheckpointDestinationValid =?= True
  SUBMIT_REQUIREMENT_RejectInvalidCheckpointDestination_REASON="You specified a checkpoint_destination this AP does not know how to clean up.  You may need to add a trailing / to the URL."
POLICY:PREEMPT_IF
  if !$(1?)
  error : it needs more arguments
  endif
  if defined PREEMPT
  PREEMPT=$($(1)) || $(PREEMPT)
  else
  PREEMPT=$($(1))
  endif
  MAXJOBRETIREMENTTIME=ifthenelse($($(1)),-1,$(MAXJOBRETIREMENTTIME:0))
  if defined WANT_SUSPEND
  WANT_SUSPEND=$($(1)) =!= true && $(WANT_SUSPEND)
  else
  WANT_SUSPEND=$($(1)) =!= true
  endif
POLICY:PREEMPT_IF_CPUS_EXCEEDED
  use POLICY:STARTD_PUBLISH_CpusUsage
  CPU_EXCEEDED=(CpusUsage > Cpus + 0.8)
  use POLICY:PREEMPT_IF(CPU_EXCEEDED)
POLICY:PREEMPT_IF_DISK_EXCEEDED 9.12..
  DISK_EXCEEDED=(JobUniverse != 13 && DiskUsage =!= UNDEFINED && DiskUsage > Disk)
  use POLICY:PREEMPT_IF(DISK_EXCEEDED)
POLICY:PREEMPT_IF_MEMORY_EXCEEDED
  MEMORY_EXCEEDED=(JobUniverse != 13 && MemoryUsage =!= UNDEFINED && MemoryUsage > Memory)
  use POLICY:PREEMPT_IF(MEMORY_EXCEEDED)
POLICY:PREEMPT_IF_RUNTIME_EXCEEDS
  MAX_JOB_RUNTIME=$(1:24*3600)
  PREEMPT_RUNTIME_EXCEEDS=(JobState == "Running") && ((time() - JobCurrentStartDate) > $(MAX_JOB_RUNTIME))
  use POLICY:PREEMPT_IF( PREEMPT_RUNTIME_EXCEEDS )
POLICY:STARTD_PUBLISH_CpusUsage
  CpusUsage=ifthenelse(TotalLoadAvg > 0.0 && Activity!="Idle", CondorLoadAvg/TotalLoadAvg*MIN({TotalLoadAvg, $(DETECTED_CORES)}), 0)
  STARTD_ATTRS=$(STARTD_ATTRS) CpusUsage
POLICY:UWCS_DESKTOP
  use FEATURE:UWCS_DESKTOP_POLICY_VALUES
  WANT_SUSPEND=$(UWCS_WANT_SUSPEND)
  WANT_VACATE=$(UWCS_WANT_VACATE)
  SUSPEND=$(UWCS_SUSPEND)
  CONTINUE=$(UWCS_CONTINUE)
  PREEMPT=$(UWCS_PREEMPT)
  START=$(UWCS_START)
  KILL=$(UWCS_KILL)
  PERIODIC_CHECKPOINT=$(UWCS_PERIODIC_CHECKPOINT)
  PREEMPTION_REQUIREMENTS=$(UWCS_PREEMPTION_REQUIREMENTS)
  PREEMPTION_RANK=$(UWCS_PREEMPTION_RANK)
  NEGOTIATOR_PRE_JOB_RANK=$(UWCS_NEGOTIATOR_PRE_JOB_RANK)
  NEGOTIATOR_POST_JOB_RANK=$(UWCS_NEGOTIATOR_POST_JOB_RANK)
  MaxJobRetirementTime=$(UWCS_MaxJobRetirementTime)
  CLAIM_WORKLIFE=$(UWCS_CLAIM_WORKLIFE)
  [23.4..] SLOTS_CONNECTED_TO_KEYBOARD=1024*1024
  [..23.4] SLOTS_CONNECTED_TO_KEYBOARD=$(NUM_CPUS)
  IS_OWNER=(START =?= False)
POLICY:WANT_HOLD_IF
  use POLICY:PREEMPT_IF($(1))
  if ! $(3?)
  error : it needs more arguments
  endif
  if defined WANT_HOLD
  WANT_HOLD=(JobUniverse != 1 && $($(1))) || $(WANT_HOLD)
  else
  WANT_HOLD=(JobUniverse != 1 && $($(1)))
  endif
  WANT_HOLD_SUBCODE=ifThenElse($($(1)), $(2) , $(WANT_HOLD_SUBCODE:UNDEFINED))
  WANT_HOLD_REASON=ifThenElse($($(1)), "$(3+)", $(WANT_HOLD_REASON:UNDEFINED))
ROLE:CentralManager
  DAEMON_LIST=$(DAEMON_LIST) COLLECTOR NEGOTIATOR
ROLE:Checkpoint ..8.9
  DAEMON_LIST=$(DAEMON_LIST) CKPT_SERVER
ROLE:Execute
  DAEMON_LIST=$(DAEMON_LIST) STARTD
ROLE:get_htcondor_central_manager 8.9..
  use SECURITY:get_htcondor_idtokens
  use ROLE:CentralManager
ROLE:get_htcondor_execute 8.9..
  use SECURITY:get_htcondor_idtokens
  use ROLE:execute
ROLE:get_htcondor_submit 8.9..
  use SECURITY:get_htcondor_idtokens
  [..23.10] ALLOW_WRITE=$(ALLOW_WRITE) *
  use ROLE:submit
ROLE:Personal
  CONDOR_HOST=127.0.0.1
  COLLECTOR_HOST=$(CONDOR_HOST):0
  DAEMON_LIST=MASTER COLLECTOR NEGOTIATOR STARTD SCHEDD
  RunBenchmarks=0
  [..8.9] JAVA_BENCHMARK_TIME=0
ROLE:Submit
  DAEMON_LIST=$(DAEMON_LIST) SCHEDD
SECURITY:FIPS 9.0..
  FIPS=True
  use SECURITY:strong
  SEC_DEFAULT_CRYPTO_METHODS=AES,3DES
SECURITY:get_htcondor_idtokens 8.9..
  [23.10..] use SECURITY:recommended
  [23.10..] SEC_READ_AUTHENTICATION_METHODS=$(SEC_DEFAULT_AUTHENTICATION_METHODS),ANONYMOUS
  [23.10..] SEC_CLIENT_AUTHENTICATION_METHODS=$(SEC_DEFAULT_AUTHENTICATION_METHODS),ANONYMOUS
  [..23.10] use SECURITY:strong
  [..23.10] SEC_DEFAULT_AUTHENTICATION_METHODS=IDTOKENS, FS
  [..23.10] SEC_READ_AUTHENTICATION_METHODS=IDTOKENS, FS, ANONYMOUS
  [..23.10] SEC_CLIENT_AUTHENTICATION_METHODS=IDTOKENS, FS, ANONYMOUS
  TRUST_DOMAIN=$(CONDOR_HOST)
  [..23.10] ALLOW_READ=*
  [..23.10] ALLOW_ADMINISTRATOR=root@* condor@$(TRUST_DOMAIN)
  [..9.12] ALLOW_OWNER=root@* condor@$(TRUST_DOMAIN)
  [..23.10] ALLOW_WRITE=condor@$(TRUST_DOMAIN)
  [..23.10] ALLOW_DAEMON=condor@$(TRUST_DOMAIN)
  [..23.10] ALLOW_NEGOTIATOR=condor@$(TRUST_DOMAIN)
SECURITY:HOST_BASED
  ALLOW_ADMINISTRATOR=$(CONDOR_HOST)
  [..9.12] ALLOW_OWNER=$(FULL_HOSTNAME) $(IPV4_ADDRESS) $(IPV6_ADDRESS)
  ALLOW_READ=*
  ALLOW_WRITE=$(FULL_HOSTNAME) $(IPV4_ADDRESS) $(IPV6_ADDRESS)
  [8.9..] ALLOW_DAEMON=$(FULL_HOSTNAME) $(IPV4_ADDRESS) $(IPV6_ADDRESS)
  ALLOW_NEGOTIATOR=$(CONDOR_HOST)
  ALLOW_NEGOTIATOR_SCHEDD=$(ALLOW_NEGOTIATOR) $(FLOCK_NEGOTIATOR_HOSTS)
  ALLOW_WRITE_COLLECTOR=$(ALLOW_WRITE) $(FLOCK_FROM)
  ALLOW_WRITE_STARTD=$(ALLOW_WRITE) $(FLOCK_FROM)
  ALLOW_READ_COLLECTOR=$(ALLOW_READ) $(FLOCK_FROM)
  ALLOW_READ_STARTD=$(ALLOW_READ) $(FLOCK_FROM)
  [8.9..] LEGACY_ALLOW_SEMANTICS=TRUE
SECURITY:recommended 23.10..
  [24.0..] use SECURITY:recommended_v24_0($(1+))
  [..24.0] SECURITY_MODEL=24.0
  [..24.0] use SECURITY:strong
  [..24.0] SEC_READ_AUTHENTICATION=OPTIONAL
  [..24.0] SEC_CLIENT_AUTHENTICATION=OPTIONAL
  [..24.0] ALLOW_ADMINISTRATOR=$(1:condor)@* condor@password $(2:root@*) $(3+)
  [..24.0] ALLOW_DAEMON=$(1:condor)@*  condor@password
  [..24.0] ALLOW_NEGOTIATOR=$(1:condor)@* condor@password
  [..24.0] ALLOW_WRITE=*
  [..24.0] ALLOW_READ=*
SECURITY:recommended_v24_0 24.0..
  SECURITY_MODEL=24.0
  use SECURITY:strong
  SEC_READ_AUTHENTICATION=OPTIONAL
  SEC_CLIENT_AUTHENTICATION=OPTIONAL
  ALLOW_ADMINISTRATOR=$(1:condor)@* condor@password $(2:root@*) $(3+)
  ALLOW_DAEMON=$(1:condor)@*  condor@password
  ALLOW_NEGOTIATOR=$(1:condor)@* condor@password
  ALLOW_WRITE=*
  ALLOW_READ=*
SECURITY:recommended_v9_0 8.9..
  SECURITY_MODEL=9.0
  use SECURITY:strong
  SEC_READ_AUTHENTICATION=OPTIONAL
  [9.0..] SEC_READ_ENCRYPTION=OPTIONAL
  [9.0..] SEC_READ_INTEGRITY=OPTIONAL
  [9.0..] ALLOW_ADMINISTRATOR=$(1:condor)@* condor_pool@* $(2:root@*) $(3+)
  [9.0..] ALLOW_DAEMON=$(1:condor)@*  condor_pool@*
  [9.0..] ALLOW_NEGOTIATOR=$(1:condor)@* condor_pool@*
  [..9.0] ALLOW_ADMINISTRATOR=root@*, condor@*, condor_pool@*
  [..9.0] ALLOW_DAEMON=condor@*, condor_pool@*
  [..9.0] ALLOW_NEGOTIATOR=condor@*, condor_pool@*
  ALLOW_WRITE=*
  ALLOW_READ=*
SECURITY:STRONG
  SEC_DEFAULT_ENCRYPTION=required
  SEC_DEFAULT_INTEGRITY=required
  SEC_DEFAULT_AUTHENTICATION=required
SECURITY:USER_BASED
  if $(CondorIsAdmin)
  authuser=condor
  else
  authuser=$(USERNAME)
  endif
  [23.10..] use SECURITY:recommended($(authuser))
  [23.10..] if ! $(CondorIsAdmin)
  [23.10..] ALLOW_WRITE=$(authuser)@$(UID_DOMAIN)
  [23.10..] endif
  [..23.10] ALLOW_ADMINISTRATOR=$(authuser)@$(CONDOR_HOST)
  [..9.12] ALLOW_OWNER=$(authuser)@$(FULL_HOSTNAME) $(authuser)@$(IP_ADDRESS)
  [..23.10] ALLOW_READ=*
  [..23.10] ALLOW_WRITE=$(authuser)@$(FULL_HOSTNAME) $(authuser)@$(IP_ADDRESS)
  [8.9..23.10] ALLOW_DAEMON=$(authuser)@$(FULL_HOSTNAME) $(authuser)@$(IP_ADDRESS)
  [..23.10] ALLOW_NEGOTIATOR=$(authuser)@$(CONDOR_HOST)
  [..23.10] ALLOW_NEGOTIATOR_SCHEDD=$(ALLOW_NEGOTIATOR) $(FLOCK_NEGOTIATOR_HOSTS)
  [..23.10] ALLOW_WRITE_COLLECTOR=$(ALLOW_WRITE) $(FLOCK_FROM)
  [..23.10] ALLOW_WRITE_STARTD=$(ALLOW_WRITE) $(FLOCK_FROM)
  [..23.10] ALLOW_READ_COLLECTOR=$(ALLOW_READ) $(FLOCK_FROM)
  [..23.10] ALLOW_READ_STARTD=$(ALLOW_READ) $(FLOCK_FROM)
  [..23.10] use SECURITY:WITH_AUTHENTICATION
SECURITY:WITH_AUTHENTICATION
  SEC_DEFAULT_AUTHENTICATION=required
  SEC_DEFAULT_INTEGRITY=required
"""
