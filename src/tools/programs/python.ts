import { BUILT_IN_VERIFIERS } from '../verifiers/command.js';
import { interpreterOf, type Language } from './language.js';

// The tests are a module of their own, so a name that they define never replaces the program's.
const HARNESS = `
import ast, builtins, json, linecache, os, re, symtable, sys, threading, traceback, types

program, tests = types.ModuleType('solution'), types.ModuleType('__main__')
left_side, defined, started, results, faults = [None], set(), set(), [], []

class Scope(dict):
    """Stands for the tests' built-ins, so that they see the program's variables as they change."""
    def __getitem__(self, name):
        return vars(program)[name] if name in vars(program) else vars(builtins)[name]

def note_left_side(value):
    left_side[0] = value
    return value

def test_functions(tree):
    for node in tree.body:
        is_suite = isinstance(node, ast.ClassDef) and (
            re.search('^Test|Tests?$', node.name) or any('TestCase' in ast.dump(base) for base in node.bases))
        for each in node.body if is_suite else [node]:
            if isinstance(each, (ast.FunctionDef, ast.AsyncFunctionDef)) and each.name.startswith('test'):
                yield (node.name + '.' if is_suite else '') + each.name, each

def compile_tests(source):
    tree = ast.parse(source, 'tests.py')
    # A bare assertion would not tell the model what its program gave.
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert) and isinstance(node.test, ast.Compare) and not node.msg:
            node.test.left = ast.Call(ast.Name('_note_left_side', ast.Load()), [node.test.left], [])
            node.msg = ast.Call(ast.Name('_tell_left_side', ast.Load()), [], [])
    for name, node in test_functions(tree):
        defined.add(name)
        call = ast.Call(ast.Name('_note_start', ast.Load()), [ast.Constant(name)], [])
        node.body.insert(int(ast.get_docstring(node) is not None), ast.Expr(call))
    linecache.cache['tests.py'] = (0, None, source.splitlines(True), 'tests.py')
    return compile(ast.fix_missing_locations(tree), 'tests.py', 'exec')

def globals_read(table):
    names = {each.get_name() for each in table.get_symbols() if each.is_global() and each.is_referenced()}
    return names.union(*map(globals_read, table.get_children()))

def note_replaced_builtins(source):
    table = symtable.symtable(source, 'tests.py', 'exec')
    own = {each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()}
    taken = {name for name in globals_read(table) - own - set(vars(tests)) if name in vars(program)}
    # If the tests take only one name from the program, that is the one under test.
    if len(taken) == 1 and not re.search('(from|import) solution', source):
        return
    for name in sorted(taken & set(vars(builtins))):
        if getattr(vars(program)[name], '__module__', 'solution') == 'solution':
            faults.append('The program replaces the built-in {0}, which the tests use. Rename it. '
                          'Tests of that name must have "from solution import {0}".'.format(name))

def watch_failures(source):
    """A runner of unittest and a thread report a failure without raising it."""
    def in_thread(failure, report=threading.excepthook):
        if 'tests.py' in files_of(failure.exc_traceback):
            faults.append('A thread of the tests failed.')
        report(failure)
    threading.excepthook = in_thread
    if 'unittest' in source or 'unittest' in sys.modules:
        from unittest import TestResult
        def collect(self, *args, init=TestResult.__init__, **named):
            init(self, *args, **named)
            results.append(self)
        TestResult.__init__ = collect

def files_of(trace):
    return [frame.f_code.co_filename for frame, _ in traceback.walk_tb(trace)]

def unraised_fault():
    for result in results:
        if not result.wasSuccessful():
            return ''.join(told for _, told in result.failures + result.errors) or 'A test of unittest failed.'
    if results and not any(result.testsRun for result in results):
        return 'unittest found no test to run.'
    is_skipping = started and any(result.skipped for result in results)
    if defined - started and not is_skipping:
        return 'These tests never ran: ' + ', '.join(sorted(defined - started))
    return faults[0] if faults else None

def main():
    job = json.loads(sys.stdin.buffer.read())
    # The program may close or replace standard error, and may fork.
    errors, pid = os.dup(2), os.getpid()
    code = compile_tests(job['tests'])
    sys.modules['solution'], sys.argv = program, ['tests.py']
    program.__file__ = 'solution.py'
    vars(tests).update(
        __file__='tests.py',
        __builtins__=Scope(vars(builtins)),
        _note_start=started.add,
        _note_left_side=note_left_side,
        _tell_left_side=lambda: 'the left side is %.200r' % (left_side[0],),
    )
    try:
        with open('solution.py', 'w', encoding='utf-8') as file:
            file.write(job['program'])
        exec(compile(job['program'], 'solution.py', 'exec'), vars(program))
        note_replaced_builtins(job['tests'])
        watch_failures(job['tests'])
        # The program's main block is skipped, and that of the tests runs.
        sys.modules['harness'], sys.modules['__main__'] = sys.modules['__main__'], tests
        exec(code, vars(tests))
    except BaseException as error:
        files = files_of(error.__traceback__)
        # The tests may end themselves, as unittest.main() does.
        is_own_end = isinstance(error, SystemExit) and 'tests.py' in files and 'solution.py' not in files
        if is_own_end and error.code not in (None, 0):
            raise
        if not is_own_end:
            traceback.print_exception(type(error), error, error.__traceback__.tb_next)
            sys.exit(error.code if isinstance(error, SystemExit) else 1)
    fault = unraised_fault()
    if fault:
        sys.exit(fault)
    if os.getpid() == pid:
        os.write(errors, job['mark'].encode())

main()
`;

/** A SystemExit that nothing catches prints its `code`, so one that the tests expect and catch leaves no mark. */
const EXIT_WATCH = `
def _watch_exits(mark):
    import os, sys
    pid, real_exit = os.getpid(), os._exit

    class Status:
        def __str__(self):
            return 'Status()' if sys._getframe().f_back else mark

    def trace(frame, event, detail):
        if frame.f_globals is not globals():
            return None
        frame.f_trace_lines = False
        if event == 'exception' and isinstance(detail[1], SystemExit) and os.getpid() == pid:
            detail[1].code = Status()
        return trace

    def exit_now(status):
        if os.getpid() == pid and sys._getframe(1).f_globals is globals():
            os.write(2, ('\\n' + mark + '\\n').encode())
        real_exit(status)

    os._exit = exit_now
    sys.settrace(trace)
`;

export const python: Language = {
  command: interpreterOf(BUILT_IN_VERIFIERS.python_interpreter),
  extension: 'py',
  harness: HARNESS,
  reportingExit: (program, file, mark) => `${EXIT_WATCH}
if __name__ != '__main__':
    _watch_exits('${mark}')
exec(compile(bytes.fromhex('${Buffer.from(program).toString('hex')}'), ${JSON.stringify(file)}, 'exec'))
`,
};
