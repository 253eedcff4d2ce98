import { BUILT_IN_VERIFIERS } from '../verifiers/command.js';
import { interpreterOf, type Language } from './language.js';

const HARNESS = `
import ast, json, linecache, os, sys, traceback, types

def main():
    job = json.loads(sys.stdin.buffer.read())
    # The program may close or replace standard error, and may fork.
    errors, pid = os.dup(2), os.getpid()
    seen = [None]

    def note(value):
        seen[0] = value
        return value

    # A bare assertion would not tell the model what its program gave.
    tree = ast.parse(job['tests'], 'tests.py')
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert) and isinstance(node.test, ast.Compare) and not node.msg:
            node.test.left = ast.Call(ast.Name('_note_left_side', ast.Load()), [node.test.left], [])
            node.msg = ast.Call(ast.Name('_tell_left_side', ast.Load()), [], [])
    tests = compile(ast.fix_missing_locations(tree), 'tests.py', 'exec')
    linecache.cache['tests.py'] = (0, None, job['tests'].splitlines(True), 'tests.py')

    module = sys.modules['solution'] = types.ModuleType('solution')
    module.__file__ = 'solution.py'
    sys.argv = ['tests.py']
    try:
        with open('solution.py', 'w', encoding='utf-8') as file:
            file.write(job['program'])
        exec(compile(job['program'], 'solution.py', 'exec'), vars(module))
        # The program's main block is skipped, and that of the tests runs.
        sys.modules['harness'], sys.modules['__main__'] = sys.modules['__main__'], module
        vars(module).update(
            __name__='__main__',
            _note_left_side=note,
            _tell_left_side=lambda: 'the left side is %.200r' % (seen[0],),
        )
        exec(tests, vars(module))
    except BaseException as error:
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
        # The tests may end themselves, as unittest.main() does.
        is_own_end = isinstance(error, SystemExit) and 'tests.py' in files and 'solution.py' not in files
        if is_own_end and error.code not in (None, 0):
            raise
        if not is_own_end:
            traceback.print_exception(type(error), error, error.__traceback__.tb_next)
            sys.exit(error.code if isinstance(error, SystemExit) else 1)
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
