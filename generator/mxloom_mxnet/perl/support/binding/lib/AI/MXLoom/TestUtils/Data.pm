package AI::MXLoom::TestUtils::Data;

use v5.26;
use warnings;

use Exporter   qw(import);
use File::Path qw(make_path);

use AI::MXLoom ();

our @EXPORT_OK = qw(GetMNIST_ubyte GetCifar10);

sub _unpack_unless_present {
    my ( $archive, @files ) = @_;
    return if !grep { !-e "data/$_" } @files;
    require File::Basename;
    require IO::Uncompress::Unzip;
    make_path('data');
    my $path = AI::MXLoom->gluon->utils->download( "https://data.mxnet.io/mxnet/data/$archive", path => "data/$archive" );
    for my $file (@files) {
        make_path( File::Basename::dirname("data/$file") );
        my $partial = "data/$file.partial";
        next if IO::Uncompress::Unzip::unzip( $path => $partial, Name => $file, BinModeOut => 1 ) && rename $partial, "data/$file";
        AI::MXLoom::Error->throw( runtime => "cannot unpack $file from $path" );
    }
    return;
}

sub GetMNIST_ubyte {
    return _unpack_unless_present( 'mnist.zip', map { ( "$_-images-idx3-ubyte", "$_-labels-idx1-ubyte" ) } qw(train t10k) );
}

sub GetCifar10 { return _unpack_unless_present( 'cifar10.zip', 'cifar/train.rec', 'cifar/test.rec' ) }

1;

__END__

=head1 NAME

AI::MXLoom::TestUtils::Data - data sets for tests

=head1 FUNCTIONS

=head2 GetMNIST_ubyte, GetCifar10

Each downloads its files from MXNet's site into the folder F<data>, unless they are there.

=cut
