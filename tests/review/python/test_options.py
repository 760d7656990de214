from app.review.checks.python.options import options

FAULTY = """
parser = argparse.ArgumentParser()
parser.add_argument("--batch-size")
parser.add_argument("-o", dest="output")
args = parser.parse_args()
run(args.batch_size, args.output, args.epochs)  # <- undefined-option
"""
SOUND = """
parser = argparse.ArgumentParser()
parser.add_argument("--batch-size")
add_common_options(parser)
args = parser.parse_args()
run(args.batch_size, args.batch_size, args.epochs)
"""


def test_an_option_that_the_parser_lacks_is_reported(expect):
    expect(options, FAULTY)


def test_sound_code_that_looks_alike_is_left_alone(expect):
    expect(options, SOUND)
