use v5.26;
use warnings;
use utf8;
use open qw(:std :encoding(UTF-8));
use Tokens;

my $tokenizer = Tokens::Tokenizer->new( Tokens::WordPiece->new( { '[UNK]' => 0, the => 1, 'café' => 2, '##s' => 3 } ) );
$tokenizer->normalizer( Tokens::Lowercase->new );
$tokenizer->pre_tokenizer( Tokens::Whitespace->new );
$tokenizer->decoder( Tokens::WordPieceDecoder->new );
my $compiled = $tokenizer->compile;
my $encoding = $compiled->encode('The CAFÉS closed');
say "@{ $encoding->ids }";
say $compiled->decode($encoding);
